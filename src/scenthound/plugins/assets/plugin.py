"""The hooks that archive the assets of stored pages when a run has ended."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl
from scenthound.plugins.assets.settings import AssetSettings

if TYPE_CHECKING:
    from sqlalchemy import MetaData
    from typer import Typer

    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.settings import Settings
    from scenthound.web import Routes


@hookimpl
def register_settings() -> type[AssetSettings]:
    return AssetSettings


@hookimpl
def register_tables() -> "MetaData":
    from scenthound.plugins.assets.tables import metadata

    return metadata


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.assets import commands

    app.add_typer(commands.app)


@hookimpl
def register_routes() -> "Routes":
    from scenthound.plugins.assets.routes import routes

    return routes


@hookimpl(trylast=True)  # the search index and the alerts need not wait for it
def run_ended(folder: "Folder", settings: "Settings") -> None:
    if AssetSettings.of(settings).assets and not folder.stop_file.exists():
        from scenthound.plugins.assets.downloading import archive_assets

        archive_assets(folder, settings)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.assets.erasing import erase_assets

    erase_assets(folder, erasure)
