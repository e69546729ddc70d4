"""Bringing a database to the present format.

To change the format, edit `schema.py` or a built-in plugin's `tables.py`, raise `schema.REVISION` and run
`python -m tests.format.remake`. A plugin's new table needs no revision: it is created when it is missing.
An empty database is made straight from the schema, which spares every first crawl the import of
Alembic. A test holds that the revisions lead to the same tables.
"""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from scenthound.core.registry import installed_plugins
from scenthound.core.storage import schema, tables
from scenthound.errors import ScenthoundError

if TYPE_CHECKING:
    from alembic.config import Config

SCRIPTS = Path(__file__).parent


def revision_of(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def upgrade(db: Connection, name: str) -> None:
    """Create or migrate the tables, in the caller's transaction."""
    revision = revision_of(db)
    names = inspect(db).get_table_names()
    if names and (revision is None or schema.collection.name not in names):
        raise ScenthoundError(f"{name} holds the tables of another program. Name an empty database.")
    if revision is None:
        _create(db)
    elif revision != schema.REVISION:
        _migrate(db, name, revision)


def configuration(db: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    return config


def _create(db: Connection) -> None:
    tables.create(db, tables.declared())
    db.execute(schema.collection.insert().values(id=secrets.token_hex(4)))
    db.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    db.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{schema.REVISION}')")


def _migrate(db: Connection, name: str, revision: str) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    config = configuration(db)
    if revision not in {each.revision for each in ScriptDirectory.from_config(config).walk_revisions()}:
        raise ScenthoundError(
            f"{name} has format {revision}, and this scenthound reads format {schema.REVISION}. "
            "A newer release wrote it: upgrade scenthound."
        )
    command.upgrade(config, schema.REVISION)
    tables.create(db, tables.declared())
    installed_plugins().hook.migrate(db=db, revision=revision)
