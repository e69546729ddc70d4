"""The hook that runs workers on a Ray cluster."""

from typing import TYPE_CHECKING

from scenthound.errors import require_extra
from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from typer import Typer

    from scenthound.core.engine.executor import RemoteWorkers
    from scenthound.core.focus.classifier import Classifier
    from scenthound.core.focus.order import Order
    from scenthound.core.folder import Folder
    from scenthound.settings import Settings


@hookimpl
def register_commands(app: "Typer") -> None:
    from scenthound.plugins.cluster import commands

    app.add_typer(commands.app)


@hookimpl
def start_workers(
    folder: "Folder",
    settings: "Settings",
    cluster: str,
    count: int | None,
    order: "Order | None",
    classifier: "Classifier | None",
) -> "AbstractContextManager[RemoteWorkers]":
    from scenthound.plugins.cluster.actors import on_ray

    require_extra("cluster", "ray", needed_for="--cluster")
    arguments = {"address": folder.database_location, "order": order, "classifier": classifier}
    return on_ray(cluster, count, settings, arguments)
