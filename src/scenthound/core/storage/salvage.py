"""Reads what can still be read from a corrupt SQLite file, which is never changed."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, Table


@dataclass(frozen=True, slots=True)
class LostDatabase:
    """The database that a repair replaces. Without a file, nothing of it is left."""

    file: Path | None

    def rows(self, query: str) -> list[tuple[object, ...]] | None:
        """Return a query's rows, or None if they cannot be read."""
        if self.file:
            address = f"{self.file.absolute().as_uri()}?mode=ro"
            with (
                suppress(sqlite3.Error, UnicodeDecodeError),
                closing(sqlite3.connect(address, uri=True)) as db,
            ):
                return db.execute(query).fetchall()
        return None

    def copy(self, db: Connection, tables: dict[Table, str]) -> list[str]:
        """Copy tables into the new database, and return the descriptions of those that cannot be read."""
        lost = []
        for table, description in tables.items():
            names, marks = ", ".join(f'"{column.name}"' for column in table.c), ", ".join("?" * len(table.c))
            if rows := self.rows(f'SELECT {names} FROM "{table.name}"'):
                db.exec_driver_sql(f'INSERT OR IGNORE INTO "{table.name}" ({names}) VALUES ({marks})', rows)
            elif rows is None:
                lost.append(description)
        return lost
