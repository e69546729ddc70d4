"""The hooks of revisiting."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.settings import Settings


@hookimpl
def check_settings(settings: "Settings") -> None:
    from scenthound.plugins.refresh.aims import check_aims

    check_aims(settings)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.refresh import history

    history.forget(folder, erasure)
