"""`scenthound alerts`."""

import sys
from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show, show_json, show_table
from scenthound.cli.help import UPDATE
from scenthound.errors import ScenthoundError

app = Commands()

alerts = Commands(
    help="Keep a search, and be told of each new or changed page that matches.",
    epilog='Example: scenthound alerts add birds "avian flu"',
)
app.add_typer(alerts, name="alerts", rich_help_panel=UPDATE)

Id = Annotated[int, typer.Argument(metavar="ID", help="As `alerts list` shows it.", show_default=False)]


@alerts.command(epilog='Example: scenthound alerts add birds "avian flu" --webhook https://example.org/hook')
def add(
    folder: Dir,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="As for `search`.", show_default=False)],
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Post matches here; env:NAME reads a secret address.")
    ] = None,
    steer: Annotated[
        bool | None,
        typer.Option(
            "--steer/--no-steer", help="Have its words steer the crawl. Default: if it finds nothing."
        ),
    ] = None,
) -> None:
    """Keep a search."""
    alert = opened(folder).alerts.add(" ".join(query), webhook=webhook, steer=steer)
    say(f"Kept as standing query {alert.id}.")
    if alert.keywords:
        say(f"These keywords now steer the crawl: {', '.join(alert.keywords)}")
    say(f"After a crawl or a refresh:  {command('alerts', 'show', folder, alert.id)}")


@alerts.command("list", epilog="Example: scenthound alerts list birds")
def listing(folder: Dir, json: Json = False) -> None:
    """List the standing queries."""
    found = opened(folder).alerts.all()
    if json:
        show_json(found)
    elif found:
        rows = (
            (each.id, each.query, each.matches, each.webhook, each.unsent, each.problem) for each in found
        )
        show_table(("ID", "Query", "Matches", "Webhook", "Unsent", "Problem"), rows)
    else:
        say(f"There is no standing query. Keep one with: {command('alerts', 'add', folder, 'WORDS')}")


@alerts.command("show", epilog="Example: scenthound alerts show birds 1 --atom > flu.atom")
def matches(
    folder: Dir,
    alert: Id,
    atom: Annotated[bool, typer.Option("--atom", help="Print an Atom feed.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", help="How many matches to show.")] = 100,
    offset: Annotated[int, typer.Option(metavar="N", help="How many matches to pass over.")] = 0,
    json: Json = False,
) -> None:
    """List the pages that matched a standing query, newest first."""
    if atom:
        sys.stdout.buffer.write(opened(folder).alerts.feed(alert))
        return
    found = opened(folder).alerts.matches(alert, limit=limit, offset=offset)
    if json:
        show_json(found.matches)
        return
    for each in found.matches:
        show(f"{each.at.astimezone():%Y-%m-%d %H:%M}  {each.change:7}  {each.url}\n{each.snippet}\n")
    say(f"{len(found.matches)} of {counted(found.total, 'matching page')}.")


@alerts.command(epilog="Example: scenthound alerts send birds")
def send(folder: Dir) -> None:
    """Post now the matches that webhooks have not taken."""
    kept = opened(folder).alerts
    kept.send(now=True)
    if failed := [each for each in kept.all() if each.problem]:
        problems = "; ".join(f"query {each.id}: {each.problem}" for each in failed)
        raise ScenthoundError(f"Not every webhook took its matches ({problems}). Check it, and send again.")
    say("Nothing is left to send.")


@alerts.command(epilog="Example: scenthound alerts remove birds 1")
def remove(folder: Dir, alert: Id) -> None:
    """Forget a standing query, its matches and its keywords."""
    opened(folder).alerts.remove(alert)
    say(f"Removed standing query {alert}.")
