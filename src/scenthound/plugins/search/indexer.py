"""Keeps the search index in step with the database, through the outbox.

A row leaves the outbox only after the index has committed its page, and indexing a page twice does
no harm, so this may be killed anywhere.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from filelock import FileLock, Timeout

from scenthound.core.folder import Folder
from scenthound.core.pages import stored
from scenthound.core.pages.outbox import Outbox
from scenthound.core.pages.standing import IS_CONTENT
from scenthound.plugins.search.index import Index, IndexDamaged

_READ_PAGES, _COMMIT_PAGES = 200, 10_000

T = TypeVar("T")


def catch_up(folder: Folder, *, rebuild: bool = False, wait: bool = True) -> None:
    """Index what has changed. Without `wait`, leave a sound index to whoever is already at it."""
    lock = FileLock(folder.path / "index.lock", timeout=-1 if wait or not folder.index.is_sound else 0)
    with suppress(Timeout), lock:
        try:
            _drain(folder, rebuild=rebuild)
        except IndexDamaged:
            _drain(folder, rebuild=True)


def consult(folder: Folder, ask: Callable[[Index], T]) -> T:
    """Ask the index, after bringing it up to date. One that is missing or damaged is rebuilt."""
    if not (folder.is_crawling and folder.index.is_sound):
        catch_up(folder, wait=False)
    try:
        return ask(folder.index)
    except IndexDamaged:
        catch_up(folder, rebuild=True)
        return ask(folder.index)


def _drain(folder: Folder, *, rebuild: bool) -> None:
    database, index, outbox = folder.database, folder.index, Outbox(folder.database, folder.path)
    if rebuild or not index.is_sound:
        outbox.rewind()  # first, so that an empty index never looks complete
        index.reset()
    while rows := outbox.waiting(_COMMIT_PAGES):
        ids = list(dict.fromkeys(page for _, page in rows))
        with index.writer() as writer:
            for start in range(0, len(ids), _READ_PAGES):
                with database.read() as db:
                    found = stored.by_id(db, part := ids[start : start + _READ_PAGES], IS_CONTENT)
                for page in part:
                    writer.put(found[page]) if page in found else writer.remove(stored.public_id(page))
            writer.commit()
        outbox.done(rows[-1][0])
        if len(rows) < _COMMIT_PAGES:
            return
