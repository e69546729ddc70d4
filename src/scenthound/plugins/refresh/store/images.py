"""The perceptual hashes of the images in each page's content."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from scenthound.core.pages import changelog
from scenthound.core.pages.changelog import ChangeKind, LogEntry
from scenthound.core.pages.standing import IS_WANTED
from scenthound.core.storage.database import clock
from scenthound.core.storage.rows import put
from scenthound.core.storage.schema import CURRENT, pages, versions
from scenthound.core.urls import id_of
from scenthound.core.values import Media, WarcOffset
from scenthound.plugins.refresh.image_hashes import same_picture
from scenthound.plugins.refresh.tables import pictures


class Picture(NamedTuple):
    hash: str
    etag: str
    last_modified: str


class PageImages(NamedTuple):
    """A page whose images are to be checked."""

    page: int
    version: int
    place: WarcOffset


def unchecked(db: Connection, since: float, after: int | None, most: int) -> list[PageImages]:
    """Return the next on-topic pages that were checked since then, while their images were not."""
    is_done = exists().where(pictures.c.page == pages.c.id, pictures.c.checked_at >= since)
    query = select(*pages.c["id", "version"], *versions.c["file", "start", "length"]).join(versions, CURRENT)
    query = query.where(IS_WANTED, pages.c.checked_at >= since, versions.c.media == Media.HTML, ~is_done)
    query = query if after is None else query.where(pages.c.id > after)
    return [
        PageImages(row.id, row.version, WarcOffset(*row[2:]))
        for row in db.execute(query.order_by(pages.c.id).limit(most))
    ]


def of_page(db: Connection, page: int) -> dict[str, Picture]:
    query = select(*pictures.c["url", *Picture._fields]).where(pictures.c.page == page)
    return {row.url: Picture(*row[1:]) for row in db.execute(query)}


def record(db: Connection, run: int, showing: PageImages, found: Mapping[str, Picture]) -> None:
    """Keep what was found, and log the page if an image shows another picture than before."""
    known, now = of_page(db, showing.page), clock(db)
    changed = {url for url in found.keys() & known if not same_picture(known[url].hash, found[url].hash)}
    for url, picture in found.items():
        row = picture._asdict() | {"page": showing.page, "image": id_of(url), "url": url, "checked_at": now}
        # The old hash stays while the picture is the same, so that small steps add up to a change.
        keep = () if url in changed else ("hash", "changed_at")
        put(db, pictures, [row | {"changed_at": now if url in changed else 0.0}], keep)
    if changed:
        changelog.add(
            db, run, now, [LogEntry(showing.page, showing.version, ChangeKind.CHANGED, ("images",))]
        )


def changed_between(db: Connection, page: int, start: float, end: float) -> list[str]:
    is_changed = (pictures.c.changed_at > start) & (pictures.c.changed_at <= end)
    return list(db.scalars(select(pictures.c.url).where(pictures.c.page == page, is_changed)))
