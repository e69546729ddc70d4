"""The hooks of the export plugin."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.web import Routes


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.export.routes import routes

    return routes
