"""The WARC files in which every response is kept."""

from scenthound.core.storage.warc.files import Appended, Archive, Damaged, FileName, Writer
from scenthound.core.storage.warc.packing import capture, payload_digest, revisit
from scenthound.core.storage.warc.reading import responses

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
]
