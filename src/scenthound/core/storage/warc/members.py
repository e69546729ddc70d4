"""Split an archive file into its gzip members, and step over the bytes that are damaged.

Each member holds one WARC record and ends with a checksum. So damage is found exactly, and reading
resumes at the next member that is intact.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from isal import isal_zlib

_MAGIC = b"\x1f\x8b\x08"
_WINDOW_BYTES = 4 << 20  # of the file, read at once
_STEP_BYTES = 32 << 10  # given to the decompressor at once, which copies what it does not use

ReadRange = Callable[[int, int], bytes]  # from an offset and a length to those bytes


class Member(NamedTuple):
    offset: int
    packed: bytes
    record: bytes

    @property
    def end(self) -> int:
        return self.offset + len(self.packed)


class Gap(NamedTuple):
    """A range of bytes that is missing, or holds no intact record."""

    offset: int
    end: int
    is_torn: bool = False  # it is the start of one member, cut off by the end of the file


def members(read: ReadRange, start: int, end: int, *, max_bytes: float = math.inf) -> Iterator[Member | Gap]:
    """Yield members and gaps that together cover a range. The file may be shorter than `end`.

    A member that unpacks to more than `max_bytes` is a gap.
    """
    window, offset = _Window(read, end, max_bytes), start
    while offset < end:
        found = _member_at(window, offset)
        if isinstance(found, Gap) and (intact := _next_member(window, offset + 1)):
            yield Gap(offset, intact.offset)
            found = intact
        yield found
        offset = found.end


class _Window:
    """Buffers reads, since each one is a request to an object store."""

    def __init__(self, read: ReadRange, end: int, max_bytes: float) -> None:
        self.end, self.max_bytes = end, max_bytes
        self._read, self._start, self._data = read, 0, b""

    def at(self, offset: int) -> bytes:
        """Return some bytes from an offset, and at least enough for the magic number if there are any."""
        if not self._start <= offset <= self._start + len(self._data) - len(_MAGIC):
            size = min(_WINDOW_BYTES, self.end - offset)
            self._start, self._data = offset, self._read(offset, size) if size > 0 else b""
        return self._data[offset - self._start : offset - self._start + _STEP_BYTES]


def _member_at(window: _Window, offset: int) -> Member | Gap:
    """Return the member at an offset, or else a gap from there to the end."""
    inflater, at = isal_zlib.decompressobj(wbits=31), offset
    packed, record = bytearray(), bytearray()
    while not inflater.eof:
        if not (piece := window.at(at)):
            return Gap(offset, window.end, is_torn=bool(packed) and _MAGIC.startswith(packed[:3]))
        try:
            record += inflater.decompress(piece)
        except isal_zlib.error:  # type: ignore[misc]  # its stub declares an instance
            return Gap(offset, window.end)
        if not b"WARC/".startswith(record[:5]) or len(record) > window.max_bytes:
            return Gap(offset, window.end)
        packed += piece
        at += len(piece)
    return Member(offset, bytes(packed[: len(packed) - len(inflater.unused_data)]), bytes(record))


def _next_member(window: _Window, offset: int) -> Member | None:
    while len(piece := window.at(offset)) >= len(_MAGIC):
        if (at := piece.find(_MAGIC)) < 0:
            offset += len(piece) - len(_MAGIC) + 1
        elif isinstance(found := _member_at(window, offset + at), Member):
            return found
        else:
            offset += at + 1
    return None
