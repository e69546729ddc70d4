"""What the commands share: the app, their common arguments, and printing."""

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

from scenthound.cli.help import Command, Group

if TYPE_CHECKING:
    from scenthound.collection import Collection

COLLECT, USE, STEER, STUDY = "Collect", "Use", "Watch and steer", "Study"  # the groups in --help
Function = TypeVar("Function", bound=Callable[..., Any])


class App(typer.Typer):
    """A group of commands, with our own help."""

    def __init__(self, *, help: str, epilog: str) -> None:
        super().__init__(
            cls=Group,
            help=help,
            epilog=epilog,
            no_args_is_help=True,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        )

    def command(self, name: str | None = None, **options: Any) -> Callable[[Function], Function]:
        return super().command(name, **{"cls": Command, **options})


app = App(
    help="Give it a topic and seeds. It finds the pages on that topic, for you to search and export.",
    epilog="""scenthound demo
scenthound crawl birds example.org --topic "birds, nests" --max-pages 200
scenthound search birds tern
scenthound crawl --help""",
)

Dir = Annotated[Path, typer.Argument(metavar="DIR", help="The collection's folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Control characters could steer the terminal, and these others can reorder what it shows.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@app.callback(invoke_without_command=True)
def _version(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        from importlib import metadata

        show(f"scenthound {metadata.version('scenthound')}")
        raise typer.Exit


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
    """Columns of plain text, with numbers to the right."""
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
    """A command to suggest, quoted for the user's shell."""
    line = ["scenthound", *map(str, words)]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)
