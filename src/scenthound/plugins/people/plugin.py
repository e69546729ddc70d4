"""The hooks that erase people, and keep out those who were removed."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure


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
