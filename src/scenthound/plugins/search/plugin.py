"""The hooks that keep the search index up to date."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder


@hookimpl
def subscribe(folder: "Folder") -> None:
    from scenthound.plugins.search.indexer import catch_up

    catch_up(folder)
