"""The exceptions that users are meant to see."""

from importlib.util import find_spec


class ScenthoundError(Exception):
    """Something that the user can put right. The message names the cause and the next step.

    `code` names the kind of error for programs, and stays the same when a message is reworded.
    """

    code = "bad-input"

    def __init__(self, message: str = "", *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class NotFound(ScenthoundError):
    """What was asked for is not in the collection."""

    code = "not-found"


class PluginError(ScenthoundError):
    """An exception in a plugin or a classifier of the user's. The message ends with its traceback."""

    code = "plugin-failed"


def require_extra(extra: str, module: str, *, needed_for: str) -> None:
    """Refuse, with the command that helps, unless the extra that brings `module` is installed."""
    if find_spec(module) is None:
        raise ScenthoundError(
            f'{needed_for} needs the "{extra}" extra. In your clone, run: pip install ".[{extra}]"',
            code="missing-extra",
        )
