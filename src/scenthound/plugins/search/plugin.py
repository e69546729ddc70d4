"""The hooks that keep the search index up to date."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from collections.abc import Generator

    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.web import Routes


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.search import commands

    app.add_typer(commands.app)


@hookimpl
def subscribe(folder: "Folder") -> None:
    from scenthound.plugins.search.indexer import catch_up

    catch_up(folder)


@hookimpl(wrapper=True)
def forget(folder: "Folder") -> "Generator[None, object, object]":
    """Rebuild the index from what is left, because a deleted document stays in its segment until a merge."""
    from scenthound.plugins.search.indexer import catch_up, drop_passages

    results = yield
    drop_passages(folder)
    catch_up(folder, rebuild=True)
    return results


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.search.routes import routes

    return routes
