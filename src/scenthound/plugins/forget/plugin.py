"""The hooks that complete an erasure which had to wait for a run."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.folder import Folder


@hookimpl
def run_ended(folder: "Folder") -> None:
    from scenthound.plugins.forget.api import after_run

    after_run(folder)
