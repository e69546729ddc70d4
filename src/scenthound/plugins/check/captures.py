"""The responses in a collection's archive, each with its place, in the order in which they were committed."""

import gzip
import heapq
import io
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby, islice
from urllib.parse import quote, unquote

from scenthound.core.storage.warc.files import Archive, FileName
from scenthound.core.storage.warc.members import Gap, Member
from scenthound.core.storage.warc.packing import FORMAT_FIELD
from scenthound.core.storage.warc.reading import responses_in
from scenthound.core.values import Response, WarcOffset, WarcRecords

_OPENING_BYTES = 4096
_PROVENANCE = re.compile(rb"\r\nscenthound-source: (\S*)\r\nscenthound-confirmed: (True|False)\r\n")
_MAX_SOURCE_CHARS = 300
_FIELD = re.compile(rb"^(WARC-Type|WARC-Payload-Digest): (\S+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Capture:
    response: Response  # without a body, if it is a revisit
    place: WarcOffset
    payload_digest: str
    is_revisit: bool

    @property
    def end(self) -> int:
        return self.place.offset + self.place.length


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where the captures of an archive file came from, if this collection did not request them."""

    source: str
    is_confirmed: bool  # the source has already confirmed any bad news in them

    @classmethod
    def of(cls, archive: Archive, file: str) -> "Provenance | None":
        """Read the record that follows a file's opening one."""
        for each in islice(archive.members(file, 0, _OPENING_BYTES), 1, 2):
            is_info = isinstance(each, Member) and _fields_of(each).get("WARC-Type") == "warcinfo"
            if is_info and isinstance(each, Member) and (match := _PROVENANCE.search(each.record)):
                return cls(unquote(match[1]), match[2] == b"True")
        return None

    def record(self) -> WarcRecords:
        """Return a `warcinfo` record, which describes the records that follow it."""
        source = quote(self.source[:_MAX_SOURCE_CHARS], safe=":/", errors="replace")
        block = f"scenthound-source: {source}\r\nscenthound-confirmed: {self.is_confirmed}\r\n"
        head = (
            f"WARC/1.1\r\nWARC-Type: warcinfo\r\nWARC-Record-ID: <urn:uuid:{uuid.uuid4()}>\r\n"
            f"WARC-Date: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\r\n"
            f"Content-Type: application/warc-fields\r\nContent-Length: {len(block)}\r\n\r\n"
        )
        data = gzip.compress(f"{head}{block}\r\n\r\n".encode())
        return WarcRecords(data, 0, len(data), "")


def in_commit_order(
    archive: Archive, ranges: Mapping[str, tuple[int, int]], gaps: list[tuple[str, Gap]] | None = None
) -> Iterator[tuple[int, Capture]]:
    """Yield the captures in these byte ranges of files, each with the number of its run.

    Runs follow one another, and a run's writers are merged by time. Each file is read from front to back.
    The damaged ranges are added to `gaps`, each with its file.
    """

    def captures_in(file: str) -> Iterator[Capture]:
        for each in scan(archive, file, *ranges[file]):
            if isinstance(each, Capture):
                yield each
            elif gaps is not None:
                gaps.append((file, each))

    names = sorted((name, file) for file in ranges if (name := FileName.of(file)))
    for run, of_run in groupby(names, lambda pair: pair[0].run):
        writers = [[file for _, file in files] for _, files in groupby(of_run, lambda pair: pair[0].writer)]
        streams = (chain.from_iterable(map(captures_in, files)) for files in writers)
        for capture in heapq.merge(*streams, key=lambda each: each.response.started_at):
            yield run, capture


def scan(archive: Archive, file: str, start: int, end: int) -> Iterator[Capture | Gap]:
    """Yield the captures in a range of a file, and the gaps where it is damaged."""
    request: list[Member] = []
    main: list[Member] = []  # a response or a revisit, and then any rendered markup
    for each in chain(archive.members(file, start, end), [None]):
        kind = _fields_of(each).get("WARC-Type") if isinstance(each, Member) else None
        if main and kind != "conversion":
            yield from _capture_of(file, request, main)
            request, main = [], []
        if isinstance(each, Gap):
            yield each
        elif each and kind == "request":
            request = [each]
        elif each and (kind in ("response", "revisit") or (main and kind == "conversion")):
            main.append(each)


def is_format_0001(archive: Archive, file: str) -> bool:
    """Return whether a file's opening record lacks the field that later formats write."""
    first = next(archive.members(file, 0, _OPENING_BYTES))
    return isinstance(first, Member) and FORMAT_FIELD.encode() not in first.record


def _capture_of(file: str, request: list[Member], main: list[Member]) -> Iterable[Capture]:
    fields = _fields_of(main[0])
    place = WarcOffset(file, main[0].offset, main[-1].end - main[0].offset)
    stream = io.BytesIO(b"".join(member.record for member in (*request, *main)))
    return [
        Capture(response, place, fields.get("WARC-Payload-Digest", ""), fields["WARC-Type"] == "revisit")
        for response in responses_in(stream, with_revisits=True)
    ]


def _fields_of(member: Member) -> dict[str, str]:
    found = _FIELD.findall(member.record, 0, member.record.find(b"\r\n\r\n"))
    return {name.decode(): value.decode(errors="replace") for name, value in found}
