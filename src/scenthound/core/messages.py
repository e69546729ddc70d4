"""Finds the options and commands that a message refers to, so that each front end can spell them.

An error, a stored reason or a line of advice refers to an option as `--name`, and to a command as
`scenthound name` in backticks. The command line shows these as they are. The web app shows links to the
field or the page that does the same job.
"""

import re
from collections.abc import Iterator

_REFERENCE = re.compile(r"(?<![^\s(])(--[a-z]+(?:-[a-z]+)*)(?![\w-])|`(scenthound [^`]+)`")


def split(message: str) -> Iterator[tuple[str, bool]]:
    """Yield the pieces of a message in order, each with whether it is a reference."""
    done = 0
    for found in _REFERENCE.finditer(message):
        yield message[done : found.start()], False
        yield found[1] or found[2], True
        done = found.end()
    yield message[done:], False
