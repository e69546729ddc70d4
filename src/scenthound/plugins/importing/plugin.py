"""The hooks that add `import` and `share`."""

from typing import TYPE_CHECKING

from scenthound.errors import ScenthoundError
from scenthound.hooks import hookimpl
from scenthound.plugins.importing.settings import SharingSettings

if TYPE_CHECKING:
    from typer import Typer

    from scenthound.settings import Settings
    from scenthound.web import Routes


@hookimpl
def register_settings() -> type[SharingSettings]:
    return SharingSettings


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.importing import commands

    app.add_typer(commands.app)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.importing.routes import routes

    return routes


@hookimpl
def check_settings(settings: "Settings") -> None:
    """Refuse an archive's file name as a seed, where it would be taken for a host."""
    for seed in settings.seeds:
        if (host := seed.split("/")[2]).endswith((".warc", ".warc.gz", ".wacz")):
            raise ScenthoundError(f"{host} is an archive, and not a site. Read it with `scenthound import`.")
