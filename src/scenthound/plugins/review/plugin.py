"""The hooks that warn of a lost crawl, erase the labels of forgotten pages, and add the review pages."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.web import Routes


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.review import commands

    app.add_typer(commands.app)


@hookimpl
def subscribe(folder: "Folder") -> None:
    settings = folder.settings()
    if settings.topic or settings.keywords:
        from scenthound.plugins.review.diagnosis import warn_once

        warn_once(folder)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.review import api

    api.forget(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.review.routes import routes

    return routes
