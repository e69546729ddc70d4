"""The hooks of the jobs plugin."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.web import Routes


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.jobs.routes import routes

    return routes
