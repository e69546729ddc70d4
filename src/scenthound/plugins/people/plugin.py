"""The hooks that erase people, and keep out those who were removed."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.core.storage.salvage import LostDatabase
    from scenthound.web import Routes


@hookimpl
def run_started(folder: "Folder") -> None:
    run_ended(folder)


@hookimpl
def run_ended(folder: "Folder") -> None:
    if folder.settings().forgotten:
        from scenthound.plugins.people.api import suppress_returned

        suppress_returned(folder)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.people import api

    api.forget(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.people.routes import routes

    return routes


@hookimpl
def salvage(db: "Connection", lost: "LostDatabase") -> list[str]:
    from scenthound.core.storage.schema import corrections, identities

    return lost.copy(db, {identities: "people's ids", corrections: "corrections to people"})


@hookimpl
def migrate(db: "Connection", revision: str) -> None:
    from scenthound.plugins.people import migration

    if revision == "0001":
        migration.remember_removed(db)
