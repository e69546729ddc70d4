"""The hooks of revisiting."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.settings import Settings


@hookimpl
def check_settings(settings: "Settings") -> None:
    from scenthound.plugins.refresh.aims import check_aims

    check_aims(settings)
