"""The hook that erases the labels of forgotten pages."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.review import api

    api.forget(folder, erasure)
