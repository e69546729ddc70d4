"""The WARC files in which every answer is kept."""

from scenthound.archive.exports import write_wacz, write_warc
from scenthound.archive.files import Appended, Archive, Damaged, FileName, Writer
from scenthound.archive.packing import capture, payload_digest, revisit
from scenthound.archive.reading import responses

__all__ = [
    "Appended",
    "Archive",
    "Damaged",
    "FileName",
    "Writer",
    "capture",
    "payload_digest",
    "responses",
    "revisit",
    "write_wacz",
    "write_warc",
]
