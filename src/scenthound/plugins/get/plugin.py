"""The hook that adds `scenthound get`."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from typer import Typer


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.get import commands

    app.add_typer(commands.app)
