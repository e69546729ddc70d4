"""The hooks that find more seeds for a crawl that has run low."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from collections.abc import Iterator

    from scenthound.core.folder import Folder
    from scenthound.settings import Settings


@hookimpl
def refill(folder: "Folder", settings: "Settings", started_at: float) -> "Iterator[Settings]":
    if settings.searxng:
        from scenthound.plugins.seeds.api import more_rounds

        yield from more_rounds(folder, settings, started_at)
