"""The hooks that match standing queries and call their webhooks."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure


@hookimpl
def run_ended(folder: "Folder") -> None:
    from scenthound.plugins.alerts.api import Alerts

    if not folder.stop_file.exists():  # a webhook may be slow, and its matches can wait
        Alerts(folder).send()


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.alerts import api

    api.forget(folder, erasure)
