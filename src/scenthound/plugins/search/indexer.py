"""Keeps the search index in step with the database, as a subscriber.

The bookmark moves only after the index has committed, and indexing a page twice does no harm, so this may
be killed anywhere.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from filelock import FileLock, Timeout

from scenthound.core.folder import Folder
from scenthound.core.output.subscriptions import Subscription
from scenthound.plugins.search.index import Index, IndexDamaged

_COMMIT_PAGES = 10_000

T = TypeVar("T")


def index_of(folder: Folder) -> Index:
    index: Index = folder.cache.setdefault("index", Index(folder.path / "index"))
    return index


def catch_up(folder: Folder, *, rebuild: bool = False, wait: bool = True) -> None:
    """Index what has changed. Without `wait`, return at once if another process is updating a sound index."""
    lock = FileLock(folder.path / "index.lock", timeout=-1 if wait or not index_of(folder).is_sound else 0)
    with suppress(Timeout), lock:
        try:
            _update(folder, rebuild=rebuild)
        except IndexDamaged:
            _update(folder, rebuild=True)


def consult(folder: Folder, query: Callable[[Index], T]) -> T:
    """Run a query on the index, after bringing it up to date. One that is missing or damaged is rebuilt."""
    index = index_of(folder)
    if not (folder.is_crawling and index.is_sound):
        catch_up(folder, wait=False)
    try:
        return query(index)
    except IndexDamaged:
        catch_up(folder, rebuild=True)
        return query(index)


def _update(folder: Folder, *, rebuild: bool) -> None:
    index, subscription = index_of(folder), Subscription(folder, "index", off_topic=True)
    # Without a bookmark, the index may hold pages that a restored database has never had.
    if rebuild or not index.is_sound or (not subscription.position and index.count):
        subscription.rewind()  # first, so that an empty index never looks complete
        index.reset()
    for updates in subscription.batches(_COMMIT_PAGES):
        with index.writer() as writer:
            for id, page in updates:
                writer.put(page) if page else writer.remove(id)
            writer.commit()
