"""The one exception that users are meant to see."""

from importlib.util import find_spec


class ScenthoundError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""


class NotFound(ScenthoundError):
    """What was asked for is not in the collection."""


class PluginError(ScenthoundError):
    """An exception in a plugin or a classifier of the user's. The message ends with its traceback."""


def require_extra(extra: str, module: str, *, needed_for: str) -> None:
    """Refuse, with the command that helps, unless the extra that brings `module` is installed."""
    if find_spec(module) is None:
        raise ScenthoundError(
            f'{needed_for} needs the "{extra}" extra. Install it with: pip install "scenthound[{extra}]"'
        )
