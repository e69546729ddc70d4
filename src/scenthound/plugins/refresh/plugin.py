"""The hooks of revisiting."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from sqlalchemy import Connection, MetaData

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.settings import Settings
    from scenthound.web import Routes


@hookimpl
def check_settings(settings: "Settings") -> None:
    from scenthound.plugins.refresh.aims import check_aims

    check_aims(settings)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.refresh import history

    history.forget(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.refresh.routes import routes

    return routes


@hookimpl
def status_fields(db: "Connection") -> dict[str, object]:
    from scenthound.plugins.refresh.store import checks, revisits

    return {"freshness": revisits.freshness(db), "last_refresh": checks.latest(db)}


@hookimpl
def register_tables() -> "MetaData":
    from scenthound.plugins.refresh.tables import metadata

    return metadata
