"""What all commands share: the class that groups them, common arguments, and printing."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from scenthound.cli.help import DEFAULT_RANK, Command, Group

if TYPE_CHECKING:
    from scenthound.collection import Collection

Function = TypeVar("Function", bound=Callable[..., Any])


class Commands(typer.Typer):
    """A group of commands with plain-text help. Added without a name, its commands join the parent's."""

    def __init__(self, *, help: str | None = None, epilog: str | None = None) -> None:
        super().__init__(
            cls=Group,
            help=help,
            epilog=epilog,
            no_args_is_help=True,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        )

    def command(
        self, name: str | None = None, *, section: str | None = None, rank: int = DEFAULT_RANK, **options: Any
    ) -> Callable[[Function], Function]:
        """Add a command, which `--help` lists under `section`, with the lowest `rank` first."""
        add = super().command(name, **{"cls": Command, "rich_help_panel": section, **options})

        def ranked(function: Function) -> Function:
            vars(function)["help_rank"] = rank
            return add(function)

        return ranked


Dir = Annotated[Path, typer.Argument(metavar="DIR", help="The collection's folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Control characters could steer the terminal, and these others can reorder what it shows.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def opened(folder: Path) -> "Collection":
    from scenthound.collection import Collection

    return Collection(folder, on_step=StepBars())


class StepBars:
    """A callback that draws a bar for each stage. Without a terminal, it prints the stage's name."""

    _STEPS = 200

    def __init__(self) -> None:
        self._bars: dict[str, Any] = {}
        self._open = ExitStack()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._bars:
            self.close()
            label = f"{stage:26}" if sys.stderr.isatty() else stage
            bar = typer.progressbar(length=self._STEPS, label=label, file=sys.stderr)
            self._bars[stage] = self._open.enter_context(bar)
        if (steps := (self._STEPS * done // total if total else self._STEPS) - self._bars[stage].pos) > 0:
            self._bars[stage].update(steps)
        if done >= total:
            self.close()

    def close(self) -> None:
        self._open.close()


def printable(text: object) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(text))


def show(text: object = "") -> None:
    print(printable(text))


def say(text: object = "") -> None:
    print(printable(text), file=sys.stderr)


def show_json(values: Iterable[object]) -> None:
    from scenthound.core.files.json_values import json_line

    for value in values:
        sys.stdout.buffer.write(f"{json_line(value)}\n".encode())


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print columns of plain text, with numbers aligned to the right."""
    body = [list(row) for row in rows]
    is_number = [any(isinstance(row[at], int | float) for row in body) for at in range(len(header))]
    cells = [list(header), *([_cell(value) for value in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, is_number, strict=True)
        )
        show("  ".join(padded).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else " ".join(str(value).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def command(*words: object) -> str:
    """Return a command line to suggest, quoted for the user's shell."""
    line = ["scenthound", *map(str, words)]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)
