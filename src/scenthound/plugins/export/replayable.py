"""Rewrites the stored records that archive viewers cannot replay. All others are exported byte for byte.

Viewers do not decode zstd, which an earlier release offered to servers and which an imported file may hold.
They also replay a 304 as an empty page. So its revisit record loses its HTTP headers, as WARC 1.1 allows,
and a viewer takes those of the original.
"""

import re
import zlib
from collections.abc import Iterator, Mapping

from isal import isal_zlib

from scenthound.core import content_encoding
from scenthound.core.storage.warc import Archive, FileName, payload_digest

_HEAD_BYTES = 128 << 10
_MAX_BODY_BYTES = 2**30
_GAP = b"\r\n\r\n"
_ENCODING = re.compile(rb"\r\ncontent-encoding:([^\r]*)", re.IGNORECASE)
_OUTDATED_HEADERS = re.compile(rb"\r\n(?=content-(?:encoding|length):)", re.IGNORECASE)
_DIGEST = re.compile(rb"(?<=\r\nWARC-Payload-Digest: )\S+")
_HTTP_TYPE = re.compile(rb"\r\nContent-Type: application/http[^\r]*")
_BLOCK_FIELDS = re.compile(rb"\r\n(?:content-length|warc-block-digest):[^\r]*", re.IGNORECASE)


def replayable_files(archive: Archive, lengths: Mapping[str, int]) -> Iterator[Iterator[bytes]]:
    """Yield the packed records of each file, oldest file first, so that a revisit follows its original."""
    digests: dict[bytes, bytes] = {}  # the new digest of each payload that was decoded
    for file in sorted(lengths, key=lambda file: (FileName.of(file) or (), file)):
        yield (_replayable(packed, digests) for packed in archive.intact(file, lengths[file]))


def _replayable(packed: bytes, digests: dict[bytes, bytes]) -> bytes:
    warc_head, _, rest = zlib.decompressobj(wbits=31).decompress(packed, _HEAD_BYTES).partition(_GAP)
    http_head, is_whole, _ = rest.partition(_GAP)
    if not (is_whole and b"msgtype=response" in warc_head):
        return packed
    old_digest = found[0] if (found := _DIGEST.search(warc_head)) else b""
    encoding = b",".join(_ENCODING.findall(http_head)).decode("latin-1").lower()
    decoded_head = _OUTDATED_HEADERS.sub(b"\r\nX-Archive-Orig-", http_head)
    if b"\r\nWARC-Type: revisit" in warc_head:
        if http_head.split(None, 2)[1:2] == [b"304"]:
            return _packed(_HTTP_TYPE.sub(b"", warc_head), digests.get(old_digest, old_digest), b"")
        return (
            _packed(warc_head, digests[old_digest], decoded_head + _GAP) if old_digest in digests else packed
        )
    if "zstd" not in encoding:
        return packed
    stored = isal_zlib.decompress(packed, wbits=31)[len(warc_head + http_head + 2 * _GAP) : -len(_GAP)]
    if not isinstance(body := content_encoding.decode(stored, encoding, _MAX_BODY_BYTES), bytes):
        return packed
    digests[old_digest] = payload_digest(body).encode()
    return _packed(
        warc_head, digests[old_digest], b"%s\r\nContent-Length: %d" % (decoded_head, len(body)) + _GAP + body
    )


def _packed(warc_head: bytes, digest: bytes, block: bytes) -> bytes:
    fields = f"\r\nWARC-Block-Digest: {payload_digest(block)}\r\nContent-Length: {len(block)}".encode()
    head = _BLOCK_FIELDS.sub(b"", _DIGEST.sub(digest, warc_head)) + fields
    return isal_zlib.compress(b"".join((head, _GAP, block, _GAP)), wbits=31)
