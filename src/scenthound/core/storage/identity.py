"""Which collection a database holds, and where its archive is."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from scenthound.core.storage.schema import collection


class Identity(NamedTuple):
    id: str  # begins the names of its archive files, so that collections can share an archive
    archive: str | None  # as the latest run on a shared database named it
    probe: str | None  # a file that lies there during that run, by which a worker knows the archive


def read(db: Connection) -> Identity:
    return Identity._make(db.execute(select(collection)).one())


def announce(db: Connection, archive: str, probe: str | None) -> None:
    db.execute(collection.update().values(archive=archive, probe=probe))


def adopt(db: Connection, collection_id: str) -> None:
    """Give a new database the id of the one that it replaces."""
    db.execute(collection.update().values(id=collection_id))
