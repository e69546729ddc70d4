"""The pages that a folder's search index has yet to take in.

A SQLite database has one index, so rows are deleted once it has them. A shared database may feed the
indexes of many folders, so its rows stay, and each folder keeps a bookmark. A bookmark cannot skip a
row, because writers take turns and so commit serial numbers in order.
"""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, func, select

from scenthound.core.storage import identity
from scenthound.core.storage.database import Database
from scenthound.core.storage.schema import outbox, pages

_EVERY_PAGE = outbox.insert().from_select(["page"], select(pages.c.id))


class Outbox:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._bookmark = database, None
        if database.is_shared:
            with database.read() as db:
                self._bookmark = folder / f"index-{identity.read(db).id}.seq"

    def waiting(self, most: int) -> Sequence[tuple[int, int]]:
        """The oldest rows, each a serial number and a page."""
        query = select(outbox).where(outbox.c.seq > self._position()).order_by(outbox.c.seq).limit(most)
        with self._database.read() as db:
            return db.execute(query).all()

    def done(self, seq: int) -> None:
        """Note that the index has committed everything up to this row."""
        if self._bookmark:
            self._bookmark.write_text(str(seq))
        else:
            with self._database.write() as db:
                db.execute(outbox.delete().where(outbox.c.seq <= seq))

    def rewind(self) -> None:
        """Make every page wait again."""
        if self._bookmark:
            self.done(0)
        else:
            with self._database.write() as db:
                db.execute(_EVERY_PAGE)

    def lag(self) -> int:
        unread = outbox.c.seq > self._position()
        ends = (select(end(outbox.c.seq)).where(unread).scalar_subquery() for end in (func.min, func.max))
        with self._database.read() as db:  # in one statement, or a commit could come between the two
            first, last = db.execute(select(*ends)).one()
        return int(last - first + 1) if last else 0

    def _position(self) -> int:
        """A bookmark that a crash has torn reads as an earlier one, which does no harm."""
        written = self._bookmark.read_text() if self._bookmark and self._bookmark.exists() else ""
        return int(written) if written.isdecimal() else 0


def start_over(db: Connection, *, is_shared: bool) -> int:
    """After a move, give a shared outbox every page, and another none. Returns the last serial number."""
    db.execute(outbox.delete())
    if is_shared:
        db.execute(_EVERY_PAGE)
    return db.scalar(select(func.max(outbox.c.seq))) or 0
