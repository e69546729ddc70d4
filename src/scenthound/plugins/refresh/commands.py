"""`scenthound refresh`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli.app import Dir, app, command, counted, opened, say
from scenthound.cli.status import checks_in_words
from scenthound.cli.watching import watching

if TYPE_CHECKING:
    from scenthound.plugins.refresh.rounds import Refresh


def _saved(metavar: str | None, help: str, *names: str) -> Any:
    panel = "Saved with the collection"
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


@app.command(epilog="Example: scenthound refresh birds --watch --requests-a-day 500")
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
    requests_a_day: Annotated[
        int | None, _saved("N", "Spend this many on revisits, where they help most.")
    ] = None,
    freshness: Annotated[str | None, _saved("SHARE", "Or keep this share up to date (default 95%).")] = None,
    interval: Annotated[
        str | None, _saved("SPAN", "Or revisit every page after this long, such as 7d.")
    ] = None,
    hours: Annotated[
        str | None, _saved("FROM-TO", "Revisit only then, such as 22:00-06:00; 0-24 is always.")
    ] = None,
    grow: Annotated[
        bool | None,
        _saved(
            None,
            "Go on crawling too, with the requests that links use better than revisits.",
            "--grow/--no-grow",
        ),
    ] = None,
    layers: Annotated[
        list[str] | None,
        _saved("NAME", "What counts as a change: text (default), images, layout.", "--layer"),
    ] = None,
    image_hashes: Annotated[
        bool | None,
        _saved(None, "Fetch images, to see changes at the same address.", "--image-hashes/--no-image-hashes"),
    ] = None,
) -> None:
    """Revisit the pages that are due, and follow the new links on them."""
    options = {
        "requests_a_day": requests_a_day,
        "freshness": freshness,
        "interval": interval,
        "hours": hours,
        "grow": grow,
        "layers": layers or None,
        "image_hashes": image_hashes,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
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
                on_round=_log,
                **given,
            )
    except KeyboardInterrupt:
        say(f"Stopped. Go on:  {command('refresh', folder, *['--watch'] * watch)}")
        return
    say(f"Stopped because {done.stopped_because}.")
    if not watch:
        _summarise(folder, done, collection.settings.hours)
    for host in collection.status().parked[:5]:
        say(f"Not reached: {host.host}: {host.parked}. Its pages are kept.")
    for alert in collection.alerts.all():
        if alert.problem:
            say(f"The webhook of standing query {alert.id} failed: {alert.problem}. It will be tried again.")


def _tally(done: "Refresh") -> str:
    changes = f"{done.new:,} new, {done.changed:,} changed, {done.removed:,} removed"
    return f"{changes}, from {counted(done.requests, 'request')}."


def _log(done: "Refresh") -> None:
    say(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {_tally(done)} {checks_in_words(done)}.")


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
