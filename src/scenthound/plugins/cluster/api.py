"""Joining other commands' crawls."""

import threading

from scenthound.core.folder import Folder
from scenthound.errors import ScenthoundError
from scenthound.plugins.cluster.member import ClusterMember


def work(
    path: str | None = None,
    *,
    database: str | None = None,
    archive: str | None = None,
    region: str | None = None,
    processes: int | None = None,
    once: bool = False,
    leave: threading.Event,
) -> None:
    """Work on each run of the collection in a folder, or in a database, until `leave` is set."""
    if path is not None:
        folder = Folder(path)
        database, archive = database or folder.settings().database, archive or folder.archive_location
        if not database:
            raise ScenthoundError(
                f"{folder.path} is kept in SQLite, which only one process can crawl. "
                "Take it to PostgreSQL with `scenthound move`."
            )
    if not database:
        raise ScenthoundError("Say which crawl to join: give its folder, or its --database.")
    member = ClusterMember(database, archive, region, processes, leave=leave)
    try:
        member.serve(once=once)
    finally:
        if "database" in vars(member):
            member.database.close()
