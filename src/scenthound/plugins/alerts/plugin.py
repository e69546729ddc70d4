"""The hooks that match standing queries and call their webhooks."""

import logging
from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from sqlalchemy import Connection, MetaData
    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.core.storage.salvage import LostDatabase
    from scenthound.web import Routes

_log = logging.getLogger(__name__)


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.alerts import commands

    app.add_typer(commands.app)


@hookimpl
def run_ended(folder: "Folder") -> None:
    from scenthound.plugins.alerts.api import Alerts

    if not folder.stop_file.exists():  # a webhook may be slow, and its matches can wait
        (alerts := Alerts(folder)).send()
        for alert in (each for each in alerts.all() if each.problem):
            _log.warning(
                "The webhook of standing query %s failed: %s. It will be tried again.",
                alert.id,
                alert.problem,
            )


@hookimpl
def idle(folder: "Folder") -> None:
    from scenthound.plugins.alerts.api import Alerts

    Alerts(folder).send()


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.alerts import api

    api.forget(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.alerts.routes import routes

    return routes


@hookimpl
def salvage(db: "Connection", lost: "LostDatabase") -> list[str]:
    from sqlalchemy import func, select

    from scenthound.core.storage.schema import changes
    from scenthound.plugins.alerts.tables import alerts

    missing = lost.copy(db, {alerts: "standing queries"})
    latest = func.coalesce(select(func.max(changes.c.seq)).scalar_subquery(), 0)
    db.execute(alerts.update().values(seen=latest, sent=latest))  # the change log has new numbers
    return missing


@hookimpl
def register_tables() -> "MetaData":
    from scenthound.plugins.alerts.tables import metadata

    return metadata
