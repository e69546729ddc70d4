"""The hooks that erase the core's rows, and complete an erasure that had to wait for a run."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from sqlalchemy import MetaData
    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.web import Routes


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.forget import commands

    app.add_typer(commands.app)


@hookimpl
def run_ended(folder: "Folder") -> None:
    from scenthound.plugins.forget.api import complete

    complete(folder)


@hookimpl(trylast=True)  # the other plugins may need these rows to find their own
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.forget.api import erase_rows

    erase_rows(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.forget.routes import routes

    return routes


@hookimpl
def register_tables() -> "MetaData":
    from scenthound.plugins.forget.tables import metadata

    return metadata
