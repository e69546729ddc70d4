"""Check and interpret the settings of a refresh."""

from scenthound.errors import ScenthoundError, require_extra
from scenthound.plugins.refresh.settings import AIMS
from scenthound.plugins.refresh.window import Window
from scenthound.settings import Settings

LAYERS = ("text", "images", "layout")


def check_aims(settings: Settings) -> None:
    if len(given := [name for name in AIMS if getattr(settings, name)]) > 1:
        raise ScenthoundError(
            f"The settings {' and '.join(given)} each decide how often pages are revisited. Keep one."
        )
    if settings.hours:
        Window.parse(settings.hours)
    if settings.image_hashes:
        require_extra("images", "PIL", needed_for="Comparing images")


def counted_layers(settings: Settings) -> set[str]:
    """Return the layers in which a difference is reported as a change."""
    return {*settings.layers, "images"} if settings.image_hashes else set(settings.layers)
