"""`scenthound seeds`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from scenthound.cli.app import Commands, Json, counted, opened, say, show, show_json
from scenthound.cli.help import COLLECT

app = Commands()


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Topic = Annotated[list[str] | None, _option("TEXT", "What the wanted pages are about. It can be repeated.")]
Keywords = Annotated[list[str] | None, _option("WORDS[:WEIGHT]", "A keyword of the topic.", "--keyword")]


@app.command(
    section=COLLECT,
    rank=30,
    epilog='Example: scenthound seeds --topic "arctic tern" --mediawiki en.wikipedia.org > seeds.txt',
)
def seeds(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A collection, for its topic and hubs.", show_default=False),
    ] = None,
    topic: Topic = None,
    keywords: Keywords = None,
    searxng: Annotated[str | None, _option("URL", "Search this SearXNG instance.")] = None,
    mediawiki: Annotated[
        str | None, _option("URL", "Search this wiki for articles and outside links.")
    ] = None,
    reverse: Annotated[
        bool,
        typer.Option("--reverse", help="Also search for pages that mention the collection's best sites."),
    ] = False,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many seeds at most.")] = 20,
    contact: Annotated[
        str | None, _option("TEXT", "Your e-mail address or page, for the agent string.")
    ] = None,
    delay: Annotated[
        str | None, _option("SECONDS", "Pause between requests to a service (default 1).")
    ] = None,
    json: Json = False,
) -> None:
    """Propose seeds for a topic, as a list for `crawl --seeds`. Only a service that you name is contacted."""
    given = _given(keywords=keywords, searxng=searxng, contact=contact, delay=delay)
    if folder:
        given |= _given(topic=topic)
        found = opened(folder).study.seeds(mediawiki=mediawiki, reverse=reverse, limit=limit, **given)
    elif reverse:
        raise typer.BadParameter("--reverse needs a collection's folder.")
    else:
        from scenthound.plugins.seeds.api import propose_seeds

        found = propose_seeds("; ".join(topic or ()), mediawiki=mediawiki, limit=limit, **given)
    if json:
        show_json(found.seeds)
    else:
        for seed in found.seeds:
            show(f"{seed.url}  # {' '.join(seed.title.split())} ({', '.join(seed.sources)})")
    for problem in found.problems:
        say(f"Warning: {problem}")
    dropped = ", ".join(f"{count:,} {why}" for why, count in found.dropped.items())
    say(f"{counted(len(found.seeds), 'seed')}{f'; dropped {dropped}' if dropped else ''}.")


def _given(**settings: object) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value not in (None, [])}
