"""The outbox: a log of the pages that each transaction changed, and a subscriber's bookmark in it.

Rows are never deleted, so a new subscriber sees every page. A bookmark cannot skip a row, because one lock
serialises all write transactions, which therefore commit their serial numbers in order.

A bookmark is a file in the collection's folder, since several folders may share one database. It holds a
copy of the last row that was consumed. If the database no longer has that row, because it was restored or
rebuilt, the subscriber starts again from the beginning.
"""

import re
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from scenthound.core.files.atomic import atomic
from scenthound.core.storage.schema import outbox
from scenthound.errors import ScenthoundError

BOOKMARKS = "bookmarks"  # the subfolder


class OutboxRow(NamedTuple):
    seq: int
    page: int


START = OutboxRow(0, 0)


def after(db: Connection, seq: int, limit: int) -> list[OutboxRow]:
    query = select(outbox).where(outbox.c.seq > seq).order_by(outbox.c.seq).limit(limit)
    return [OutboxRow(*row) for row in db.execute(query)]


def last(db: Connection) -> OutboxRow:
    return OutboxRow(*db.execute(select(outbox).order_by(outbox.c.seq.desc()).limit(1)).first() or START)


class Bookmark:
    def __init__(self, folder: Path, name: str) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
            raise ScenthoundError(
                f"{name!r} cannot name a subscriber. Use up to 64 lower-case letters, digits, - and _."
            )
        self.file = folder / BOOKMARKS / f"{name}.seq"

    def position(self, db: Connection) -> int:
        """Return the serial number of the last row that was consumed, or 0."""
        written = self.file.read_bytes() if self.file.exists() else b""
        if not (saved := re.fullmatch(rb"(\d{1,18}) (-?\d{1,19})\n", written)):
            return 0
        seq, page = map(int, saved.groups())
        return seq if db.scalar(select(outbox.c.page).where(outbox.c.seq == seq)) == page else 0

    def lag(self, db: Connection) -> int:
        """Return how many changes are waiting."""
        position = self.position(db)
        first = db.scalar(select(func.min(outbox.c.seq)).where(outbox.c.seq > position))
        return last(db).seq - first + 1 if first else 0

    def move_to(self, row: OutboxRow) -> None:
        with atomic(self.file) as file:
            file.write(f"{row.seq} {row.page}\n".encode())
