"""Checks of the database against itself, and what can be saved from one that is corrupt."""

import sqlite3
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from isal import isal_zlib
from sqlalchemy import Connection, Table, exists, func, select
from sqlalchemy.exc import OperationalError

from scenthound.core.pages.standing import standing_of
from scenthound.core.pages.stored import text_of
from scenthound.core.storage import counters, schema
from scenthound.core.storage.counters import Tally
from scenthound.core.storage.database import Database
from scenthound.core.storage.schema import CURRENT, pages, urls, versions
from scenthound.core.visits import State

# What users have put in, which the archive does not hold.
USER_TABLES: dict[Table, str] = {
    schema.labels: "labels",
    schema.classifiers: "trained classifiers",
    schema.alerts: "standing queries",
    schema.identities: "people's ids",
    schema.corrections: "corrections to people",
}
_ROWS = 200


def corruption(database: Database) -> str | None:
    """Describe the first sign that the database is corrupt, if there is one."""
    with database.read() as db:
        try:
            return _corruption(db)
        except (isal_zlib.error, ValueError):  # type: ignore[misc]  # a fault of the stub
            return "a stored value cannot be read"
        except OperationalError as error:
            if database.is_shared or getattr(error.orig, "sqlite_errorcode", 0) not in (
                0,
                sqlite3.SQLITE_ERROR,
            ):
                raise
            return str(error.orig).partition(" with text")[0][
                :100
            ]  # such as a missing table, or text that is not UTF-8


def _corruption(db: Connection) -> str | None:
    if db.dialect.name == "sqlite":
        if (said := db.exec_driver_sql("PRAGMA integrity_check(1)").scalar()) != "ok":
            return str(said).rpartition("\n")[2]
        for table in schema.metadata.sorted_tables:  # that checks the structure, and this reads each value
            deque(db.execute(select(table).execution_options(yield_per=_ROWS)), maxlen=0)
    is_whole = exists().where(CURRENT) & exists().where(urls.c.id == pages.c.id)
    if db.scalar(select(pages.c.id).where(~is_whole).limit(1)) is not None:
        return "a page has lost its text or its address"
    with db.scalars(select(versions.c.packed_text).execution_options(yield_per=_ROWS)) as texts:
        for packed in texts:
            text_of(packed)
    return None


def miscounts(db: Connection) -> dict[tuple[str, str], int]:
    """Return what must be added to each running total of URLs and pages to make it true."""
    by_state = select(urls.c.state, urls.c.reason, func.count()).group_by(urls.c.state, urls.c.reason)
    tally = Tally({(state, reason): count for state, reason, count in db.execute(by_state)})
    standings = select(pages)
    tally.update(
        ("pages", standing_of(row._mapping))
        for row in db.execute(standings.execution_options(yield_per=_ROWS))
    )
    kept = counters.read(db)
    tally.subtract({(name, reason): n for name in ("pages", *State) for reason, n in kept[name].items()})
    return {key: difference for key, difference in tally.items() if difference}


def salvage(db: Connection, corrupt: Path, table: Table) -> bool:
    """Copy a table from a corrupt SQLite file into a new database. Returns whether it could be read."""
    names = ", ".join(f'"{column.name}"' for column in table.c)
    if (rows := read_raw(corrupt, f"SELECT {names} FROM {table.name}")) is None:
        return False
    if rows:
        marks = ", ".join("?" * len(table.c))
        db.exec_driver_sql(f"INSERT OR IGNORE INTO {table.name} ({names}) VALUES ({marks})", rows)
    return True


def salvage_form_choices(db: Connection, corrupt: Path) -> bool:
    """Do the same for which forms the user allowed, denied or filled in."""
    rows = read_raw(corrupt, 'SELECT allowed, given, query_limit, "key" FROM forms')
    if rows:
        db.exec_driver_sql('UPDATE forms SET allowed = ?, given = ?, query_limit = ? WHERE "key" = ?', rows)
    return rows is not None


def read_raw(corrupt: Path, query: str) -> list[tuple[object, ...]] | None:
    """Return a query's rows, or None if they cannot be read. The file is not changed."""
    address = f"{corrupt.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(sqlite3.connect(address, uri=True)) as old:
        return old.execute(query).fetchall()
    return None
