"""The tables of the core and of the plugins together."""

from collections.abc import Iterable

from sqlalchemy import BigInteger, Connection, Integer, MetaData, Table, inspect

from scenthound.core.registry import installed_plugins
from scenthound.core.storage import schema
from scenthound.errors import ScenthoundError


def declared(plugins: tuple[str, ...] = ()) -> list[Table]:
    """Return the tables of the core, of the installed plugins, and of the `plugins` named."""
    found: dict[str, Table] = {}
    for metadata in (schema.metadata, *installed_plugins(plugins).hook.register_tables()):
        for table in metadata.sorted_tables:
            if found.setdefault(table.name, table) is not table:
                raise ScenthoundError(
                    f"A plugin declares the table {table.name!r}, which is taken. Give it another name."
                )
    return list(found.values())


def missing(db: Connection, tables: Iterable[Table]) -> list[Table]:
    names = set(inspect(db).get_table_names())
    return [table for table in tables if table.name not in names]


def create(db: Connection, tables: Iterable[Table]) -> None:
    """Create those of the tables that the database lacks."""
    for table in missing(db, tables):
        table.create(db)


def present(db: Connection) -> list[Table]:
    """Return every table in the database. Those of an absent plugin are reflected, with portable types."""
    names = set(inspect(db).get_table_names()) - {"alembic_version"}
    known = [table for table in declared() if table.name in names]
    others = MetaData()
    others.reflect(db, only=sorted(names - {table.name for table in known}))
    for table in others.tables.values():
        for column in table.columns:
            is_integer = isinstance(column.type, Integer)  # SQLite's INTEGER has 64 bits
            wide = BigInteger().with_variant(Integer, "sqlite")
            column.type = wide if is_integer else column.type.as_generic()
            if "nextval(" in str(getattr(column.server_default, "arg", "")):  # PostgreSQL's own sequence
                column.server_default = None
    return [*known, *(table for table in others.sorted_tables if table.name not in {t.name for t in known})]
