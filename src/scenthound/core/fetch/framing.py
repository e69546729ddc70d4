"""Read the slightly wrong HTTP that browsers read, and that aiohttp's parser refuses."""

import asyncio
import re
from collections.abc import Callable

MAX_HEADER_BYTES = 64 << 10

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]++)[ \t]*+:([^\0\r]*+)\r?")


class HeadMender(asyncio.Protocol):
    """Sits between a transport and aiohttp's protocol, and mends each response's head before it is parsed."""

    def __init__(self, transport: asyncio.Transport, on_lost: Callable[["HeadMender"], object]) -> None:
        inner = transport.get_protocol()
        assert isinstance(inner, asyncio.Protocol)
        self.transport, self._inner, self._on_lost = transport, inner, on_lost
        self._head: bytes | None = None  # None unless a head is awaited
        self._on_hang_up: Callable[[], None] | None = None
        transport.set_protocol(self)

    def expect_response(self, on_hang_up: Callable[[], None]) -> None:
        """`on_hang_up` is called if aiohttp closes the connection over something that it has read."""
        self._head, self._on_hang_up = b"", on_hang_up

    def forget_response(self) -> None:
        self._on_hang_up = None

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            data, self._head = (self._head + data).lstrip(b"\r\n"), None
            if end := _END_OF_HEAD.search(data):
                # Fed apart, so that bytes past the Content-Length cost the connection and not the response.
                self._inner.data_received(_mended(data[: end.start()]))
                data = data[end.end() :]
            elif len(data) < MAX_HEADER_BYTES and b"HTTP/".startswith(data[:5]):
                self._head = data
                return
        if data:
            self._inner.data_received(data)
        if self._on_hang_up and self.transport.is_closing():
            self._on_hang_up()

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_lost(self)
        self._inner.connection_lost(exc)

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()


def _mended(head: bytes) -> bytes:
    """Drop the lines that are not fields, and a Content-Length that repeats or that chunking overrides."""
    status, *lines = head.replace(b"\r\n ", b" ").replace(b"\r\n\t", b" ").split(b"\n")
    fields, lengths, is_chunked = [], {}, False
    for name, value in (match.groups() for match in map(_FIELD.fullmatch, lines) if match):
        if name.lower() != b"content-length":
            fields.append(name + b":" + value)
            is_chunked |= name.lower() == b"transfer-encoding"
        elif value.strip().isdigit():
            lengths[value.strip()] = name + b":" + value  # two that differ remain an error (RFC 9112, 6.3)
    return b"\r\n".join([status.rstrip(b"\r"), *fields, *(() if is_chunked else lengths.values()), b"", b""])
