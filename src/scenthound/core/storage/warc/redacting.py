"""Take secret header values out of a stored record on its way into an export.

New captures never hold them. Those of an earlier release, and imported ones, may.
"""

import re

from isal import isal_zlib

from scenthound.core.redaction import redacted_value
from scenthound.core.storage.warc.members import Member
from scenthound.core.storage.warc.packing import payload_digest

_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_IS_HTTP = re.compile(rb"^content-type:\s*application/http", re.IGNORECASE | re.MULTILINE)
_BLOCK_FIELDS = re.compile(rb"\r\n(?:content-length|warc-block-digest):[^\r]*", re.IGNORECASE)
_FIELD = re.compile(r"\n([\w-]+): ?([^\r\n]*)")


def redacted(member: Member) -> bytes:
    """Return the gzipped record, which is byte for byte the stored one unless a header holds a secret."""
    warc_head, _, rest = member.record.partition(b"\r\n\r\n")
    if not (_IS_HTTP.search(warc_head) and (end := _END_OF_HEAD.search(rest))):
        return member.packed
    http_head = rest[: end.start()].decode("latin-1")
    if (clean := _FIELD.sub(_redacted_field, http_head)) == http_head:
        return member.packed
    block = clean.encode("latin-1") + rest[end.start() :].removesuffix(b"\r\n\r\n")
    fields = f"\r\nWARC-Block-Digest: {payload_digest(block)}\r\nContent-Length: {len(block)}\r\n\r\n"
    record = b"".join((_BLOCK_FIELDS.sub(b"", warc_head), fields.encode(), block, b"\r\n\r\n"))
    return isal_zlib.compress(record, wbits=31)


def _redacted_field(field: re.Match[str]) -> str:
    name, value = field.groups()
    clean = redacted_value(name, value)
    return field[0] if clean == value else f"\n{name}: {clean}"
