"""Bulk reads and writes, which are most of a crawl's work on its database.

Writes go straight to the driver, in SQL that both dialects spell alike. SQLAlchemy would spend longer on
each row's parameters than the database does on the row. It also spends longer on building a statement than
SQLite does on running it, so the statements of every commit are constants of their modules.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from sqlalchemy import ARRAY, Connection, Date, Row, Select, Table, any_, bindparam
from sqlalchemy import Insert as InsertOne
from sqlalchemy.dialects.sqlite import Insert
from sqlalchemy.dialects.sqlite import insert as insert_here

_MAX_KEYS = 10_000  # in one IN (...); SQLite takes 32,766 parameters
# SQLite gives up the interpreter's lock for each statement, so one statement takes many rows.
_GROUP_ROWS = 25

Rows = Sequence[Mapping[str, Any]]


def rows_in(
    db: Connection, query: Select[*tuple[Any, ...]], key: Any, values: Iterable[object]
) -> list[Row[*tuple[Any, ...]]]:
    """Return the rows of `query` whose `key` is among any number of values."""
    wanted = list(values)
    if not wanted:
        return []
    has_arrays = db.dialect.name == "postgresql"  # one statement for any number, which is planned once
    statement, size = _among(query, key, has_arrays), len(wanted) if has_arrays else _MAX_KEYS
    parts = (wanted[start : start + size] for start in range(0, len(wanted), size))
    return [row for part in parts for row in db.execute(statement, {"among": part}).all()]


@lru_cache(maxsize=64)
def _among(query: Select[*tuple[Any, ...]], key: Any, has_arrays: bool) -> Select[*tuple[Any, ...]]:
    if has_arrays:
        return query.where(key == any_(bindparam("among", type_=ARRAY(key.type))))
    return query.where(key.in_(bindparam("among", expanding=True)))


def insert(db: Connection, table: Table, rows: Rows) -> None:
    if rows:
        _insert(db, table, rows, "")


def new_id(db: Connection, statement: InsertOne) -> int:
    """Insert one row, and return its serial number. RETURNING would need SQLite 3.35."""
    key = db.execute(statement).inserted_primary_key
    assert key is not None
    return int(key[0])


def put(db: Connection, table: Table, rows: Rows, keep: Sequence[str] = ()) -> None:
    """Insert rows, or overwrite the given columns of those that exist, except those to `keep`."""
    if rows:
        keys = table.primary_key.columns.keys()
        news = ", ".join(f'"{name}" = excluded."{name}"' for name in rows[0] if name not in (*keys, *keep))
        _insert(db, table, rows, f"ON CONFLICT ({_quoted(keys)}) DO UPDATE SET {news}")


def change(db: Connection, table: Table, rows: Rows) -> None:
    """Update rows, each of which gives its primary key as `key`."""
    if rows:
        (primary,), names = table.primary_key, [name for name in rows[0] if name != "key"]
        news = ", ".join(f'"{name}" = {_marker(db)}' for name in names)
        statement = f'UPDATE "{table.name}" SET {news} WHERE "{primary.name}" = {_marker(db)}'
        db.exec_driver_sql(statement, _values(table, rows, [*names, "key"]))


def upsert(db: Connection, table: Table) -> Insert:
    """Return an INSERT that takes ON CONFLICT, for what `put` cannot express."""
    return upsert_for(db.dialect.name, table)


def upsert_for(dialect: str, table: Table) -> Insert:
    if dialect == "sqlite":
        return insert_here(table)
    from sqlalchemy.dialects.postgresql import insert as insert_there

    return insert_there(table)  # type: ignore[return-value]


def _insert(db: Connection, table: Table, rows: Rows, ending: str) -> None:
    names = list(rows[0])
    values, markers = _values(table, rows, names), f"({', '.join([_marker(db)] * len(names))})"
    grouped = len(values) // _GROUP_ROWS * _GROUP_ROWS if db.dialect.name == "sqlite" else 0
    groups = [tuple(chain(*values[at : at + _GROUP_ROWS])) for at in range(0, grouped, _GROUP_ROWS)]
    for size, parameters in ((_GROUP_ROWS, groups), (1, values[grouped:])):
        if parameters:
            listed = ", ".join([markers] * size)
            db.exec_driver_sql(
                f'INSERT INTO "{table.name}" ({_quoted(names)}) VALUES {listed} {ending}', parameters
            )


def _values(table: Table, rows: Rows, names: Sequence[str]) -> list[tuple[Any, ...]]:
    columns = [[row[name] for row in rows] for name in names]
    for at, name in enumerate(names):
        if name in table.c and isinstance(table.c[name].type, Date):
            columns[at] = [day and day.isoformat() for day in columns[at]]
    return list(zip(*columns, strict=True))


def _marker(db: Connection) -> str:
    return "?" if db.dialect.name == "sqlite" else "%s"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
