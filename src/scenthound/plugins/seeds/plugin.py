"""The hooks that find more seeds for a crawl that has run low."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl
from scenthound.plugins.seeds.settings import SeedSettings

if TYPE_CHECKING:
    from collections.abc import Iterator

    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.settings import Settings


@hookimpl
def register_settings() -> type[SeedSettings]:
    return SeedSettings


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.seeds import commands

    app.add_typer(commands.app)


@hookimpl
def refill(folder: "Folder", settings: "Settings", started_at: float) -> "Iterator[Settings]":
    if SeedSettings.of(settings).searxng:
        from scenthound.plugins.seeds.api import more_rounds

        yield from more_rounds(folder, settings, started_at)
