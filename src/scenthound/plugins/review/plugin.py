"""The hook that erases the labels of forgotten pages."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.web import Routes


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.review import api

    api.forget(folder, erasure)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.review.routes import routes

    return routes
