"""Copying a whole collection from one database to another, whatever tables the schema has."""

from sqlalchemy import Connection, Table, func, select, text

from scenthound.core.frontier import runs
from scenthound.core.storage import identity, tables
from scenthound.core.storage.schema import runs as runs_table

_ROWS = 500  # a version's text can be megabytes


def may_replace(source: Connection, target: Connection) -> bool:
    """Return whether nothing would be lost: the target has never run, or is the source's past."""
    last = runs.latest(target)
    if last is None:
        return True
    its_twin = select(runs_table.c.id).filter_by(id=last.id, started_at=last.started_at)
    return identity.read(source).id == identity.read(target).id and source.scalar(its_twin) is not None


def replace(source: Connection, target: Connection) -> None:
    """Make the target hold exactly what the source does."""
    copied = tables.present(source)
    tables.create(target, copied)
    for table in reversed(tables.present(target)):
        target.execute(table.delete())
    for table in copied:
        with source.execute(select(table).execution_options(yield_per=_ROWS)) as result:
            for rows in result.partitions():
                target.execute(table.insert(), [row._asdict() for row in rows])
        if table.autoincrement_column is not None:
            _resume_after(target, table, _last_serial(source, table))
    if target.dialect.name == "postgresql":
        target.exec_driver_sql("ANALYZE")  # or it plans the first queries for empty tables


def _last_serial(db: Connection, table: Table) -> int:
    """Return the highest number that the table has given out, although its row may be gone."""
    assert table.autoincrement_column is not None
    if db.dialect.name == "sqlite":
        given = db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
    else:
        sequence = func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)
        given = db.scalar(select(func.pg_sequence_last_value(sequence)))
    return int(given or db.scalar(select(func.max(table.autoincrement_column))) or 0)


def _resume_after(db: Connection, table: Table, last: int) -> None:
    assert table.autoincrement_column is not None
    if db.dialect.name == "sqlite":
        db.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
        if table.dialect_options["sqlite"]["autoincrement"]:
            db.execute(
                text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), {"name": table.name, "last": last}
            )
    else:
        sequence = func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)
        db.execute(select(func.setval(sequence, last + 1, False)))
