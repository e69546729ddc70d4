"""`scenthound refresh`."""

import sys
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli.app import Commands, Dir, command, counted, opened, say, show_json
from scenthound.cli.help import UPDATE
from scenthound.cli.options import with_settings
from scenthound.cli.status import checks_in_words
from scenthound.cli.watching import watching
from scenthound.plugins.refresh.settings import RefreshSettings

if TYPE_CHECKING:
    from scenthound.plugins.refresh.rounds import Refresh

app = Commands()


@app.command(section=UPDATE, rank=10, epilog="Example: scenthound refresh birds --watch --requests-a-day 500")
@with_settings
def refresh(
    folder: Dir,
    all: Annotated[bool, typer.Option("--all", help="Revisit every page, due or not.")] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep going, and rest while nothing is due.")
    ] = False,
    max_pages: Annotated[
        int | None, typer.Option(metavar="N", help="Requests for this command alone; not saved.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="local|ADDRESS", help="Run the workers on Ray.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="How many; 0 leaves it to `worker`.")
    ] = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print each round's outcome as a line of JSON.")
    ] = False,
    **settings: Any,
) -> None:
    """Revisit the pages that are due, and follow the new links on them."""
    collection = opened(folder)
    if watch:
        say("Watching. Ctrl-C stops, and the same command goes on.")
    try:
        with watching(collection) as show_progress:
            done = collection.refresh(
                all=all,
                watch=watch,
                max_pages=max_pages,
                cluster=cluster,
                workers=workers,
                on_progress=show_progress,
                on_round=partial(_log, json=json),
                **settings,
            )
    except KeyboardInterrupt:
        say(f"Stopped. Go on:  {command('refresh', folder, *['--watch'] * watch)}")
        return
    say(f"Stopped because {done.stopped_because}.")
    if not watch:
        _summarise(folder, done, RefreshSettings.of(collection.settings).hours)
        if json:
            show_json([done])
    for host in collection.status().parked[:5]:
        say(f"Not reached: {host.host}: {host.parked}. Its pages are kept.")


def _tally(done: "Refresh") -> str:
    changes = f"{done.new:,} new, {done.changed:,} changed, {done.removed:,} removed"
    return f"{changes}, from {counted(done.requests, 'request')}."


def _log(done: "Refresh", *, json: bool) -> None:
    say(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {_tally(done)} {checks_in_words(done)}.")
    if json:
        show_json([done])
        sys.stdout.flush()


def _summarise(folder: Path, done: "Refresh", hours: str | None) -> None:
    say(_tally(done))
    say(f"{checks_in_words(done)}.")
    if done.unchecked:
        say("The unchecked pages keep their stored copies. `scenthound explain` tells of each.")
    if done.still_due:
        say(f"Still due: {counted(done.still_due, 'page')}.")
    elif done.next_due_at:
        say(f"The next page is due at {done.next_due_at.astimezone():%Y-%m-%d %H:%M}.")
        if not (done.requests or hours):
            say(f"To revisit every page now:  {command('refresh', folder, '--all')}")
    if done.new or done.changed or done.removed:
        say(f"Next:   {command('changes', folder)}")
