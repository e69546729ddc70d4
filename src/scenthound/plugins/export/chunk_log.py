"""A log of the options and the topic with which chunks were exported.

`--since` works out what an index holds by chunking a page's earlier versions. That is right only if they
were chunked in the same way then, so after a change it replaces every page instead.
"""

import json
from contextlib import suppress

from xxhash import xxh3_64_hexdigest

from scenthound.core.files.atomic import atomic
from scenthound.core.output.chunks import chunk_model
from scenthound.core.output.exporters import Export
from scenthound.core.pages.outbox import BOOKMARKS
from scenthound.core.storage.database import clock
from scenthound.errors import ScenthoundError

CHUNKER_VERSION = 1  # raise it with any change to the chunks of an unchanged page


def note_export(export: Export) -> bool:
    """Log this export. Return whether the last one before `since`, or any later one, was made differently."""
    file, log = export.folder.path / BOOKMARKS / "chunks.json", []
    with suppress(OSError, ValueError):
        log = [(float(at), str(digest)) for at, digest in json.loads(file.read_bytes())]
    splitter = export.splitter
    options = (CHUNKER_VERSION, splitter.size, splitter.overlap, splitter.unit, export.include_reserved)
    digest = xxh3_64_hexdigest(repr((options, chunk_model(export.folder).topic)).encode())
    if not log or log[-1][1] != digest:
        with export.folder.database.read() as db:
            now = clock(db)
        with suppress(ScenthoundError), atomic(file) as out:  # the folder may be read-only
            out.write(json.dumps([*log, (now, digest)]).encode())
    before = sum(at < (export.since or 0) for at, _ in log)
    return any(other != digest for _, other in log[max(before - 1, 0) :])
