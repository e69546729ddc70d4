"""`scenthound check`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli.app import Dir, Json, app, command, counted, opened, say, show, show_json

if TYPE_CHECKING:
    from scenthound.plugins.check.api import Checked

_BAR_STEPS = 200


@app.command(epilog="Example: scenthound check birds --repair")
def check(
    folder: Dir,
    repair: Annotated[
        bool,
        typer.Option(
            "--repair",
            help="Take up captures that the database lacks, or rebuild a lost one. Nothing is requested.",
        ),
    ] = False,
    json: Json = False,
) -> None:
    """Verify archive, database and index against each other. Exits with 1 if a problem remains."""
    with _progress_bars() as on_progress:
        checked = opened(folder).check(repair=repair, on_progress=on_progress)
    show_json([checked]) if json else _report(checked, is_repaired=repair)
    if not checked.is_sound:
        found = counted(len(checked.problems), "problem")
        say(f"Found {found}. To repair: {command('check', folder, '--repair')}")
        raise typer.Exit(1)


def _report(checked: "Checked", *, is_repaired: bool) -> None:
    for problem in checked.problems:
        remedy = f" ({problem.remedy})" if is_repaired else ""
        show(f"{problem.url or problem.file or problem.part}: {problem.detail}{remedy}")
    if checked.recovered:
        show(f"Recovered {counted(checked.recovered, 'capture')} from the archive.")
    if checked.not_recovered:
        show("The archive does not hold these, so any that there were could not come back:")
        for what in checked.not_recovered:
            show(f"  {what}")
    if checked.is_sound:
        outcome = (
            f"Repaired {counted(len(checked.problems), 'problem')}" if checked.problems else "No problems"
        )
        show(f"{outcome}: {counted(checked.pages, 'page')}, {counted(checked.captures, 'capture')}.")


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that draws a bar for each stage. Without a terminal, it prints the stage's name."""
    bars: dict[str, Any] = {}
    with ExitStack() as stack:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                stack.close()
                bar = typer.progressbar(
                    length=_BAR_STEPS, label=f"{stage:26}" if sys.stderr.isatty() else stage, file=sys.stderr
                )
                bars[stage] = stack.enter_context(bar)
            if (steps := (_BAR_STEPS * done // total if total else _BAR_STEPS) - bars[stage].pos) > 0:
                bars[stage].update(steps)

        yield advance
