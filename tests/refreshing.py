"""What the tests of refreshes share."""

import zlib

from warcio import ArchiveIterator

from scenthound import Collection
from scenthound.core.storage import schema
from tests.loopback import Reply

DAY_S = 86_400


def crawled(tmp_path, site, **settings):
    collection = Collection.create(tmp_path / "c", [site.url()], **{"processes": 0, "delay": 0} | settings)
    collection.crawl()
    site.log.clear()
    return collection


def changes_of(collection, **filters):
    return sorted(
        ("/" + each.url.split("/", 3)[3], each.change) for each in collection.history.stream(**filters)
    )


def tagged(markup):
    """A page that answers conditional requests."""
    tag = f'"{zlib.crc32(markup.encode())}"'
    return lambda visit: Reply(
        *(("", 304) if visit.headers["If-None-Match"] == tag else (markup,)), headers={"ETag": tag}
    )


def record_types(collection):
    types = []
    for path in (collection.path / "archive").glob("*.warc.gz"):
        with path.open("rb") as file:
            types += [record.rec_type for record in ArchiveIterator(file)]
    return types


def let_pass(collection, seconds):
    """Move the collection's past back in time."""
    times = {
        schema.pages: ("checked_at", "touched_at"),
        schema.urls: ("tried_at",),
        schema.sites: ("observed_at", "calm_at"),
        schema.unchecked: ("at", "since"),
        schema.runs: ("started_at",),
        schema.rounds: ("started_at",),
    }
    with collection._folder.database.write() as db:
        for table, names in times.items():
            db.execute(table.update().values({name: table.c[name] - seconds for name in names}))
