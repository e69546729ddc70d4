"""What this plugin keeps in `Lead.ask`, for a form's queries and for the pages that they find."""

from typing import NamedTuple, Self

import msgspec


class QueryInfo(NamedTuple):
    """The order of the fields is stored, and `visits.request_labels` relies on it."""

    form: str  # its key
    action: str
    query: str
    request: bytes = b""  # what a query is to send, for as long as it waits

    @classmethod
    def of(cls, ask: bytes) -> Self:
        return cls(*msgspec.msgpack.decode(ask))

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self)

    def done(self) -> bytes:
        """Return the packed form without the request, which has been sent."""
        return self._replace(request=b"").to_bytes()
