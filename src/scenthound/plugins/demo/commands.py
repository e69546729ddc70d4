"""`scenthound demo`."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from scenthound.cli.app import Commands, command, say, show, show_table
from scenthound.cli.help import COLLECT
from scenthound.plugins.search.commands import show_hit

app = Commands()


@app.command(section=COLLECT, rank=10, epilog="Example: scenthound demo --keep demo")
def demo(
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the two collections in this folder.")
    ] = None,
    serve: Annotated[
        int | None,
        typer.Option(metavar="PORT", min=0, max=65535, help="Only serve the demo's site, to practise on."),
    ] = None,
) -> None:
    """Watch a focused crawl beat breadth-first. It needs no network."""
    if serve is None:
        _race(keep)
    else:
        _serve(serve)


def _serve(port: int) -> None:
    from scenthound.plugins.demo.library import pages_of, read_library, serving
    from scenthound.plugins.demo.race import SEED

    with serving(pages_of(read_library()), port) as site, suppress(KeyboardInterrupt):
        say(f"A site to practise on, until Ctrl-C: {site}/{SEED}")
        while True:
            time.sleep(3600)


def _race(keep: Path | None) -> None:
    import tempfile

    from scenthound.plugins.demo.race import KEYWORDS, QUERY, TOPIC, race

    say("Crawling the standard library's docstrings, served on loopback with imports as links ...\n")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        result = race(keep or Path(scratch))
        show(f"Topic: {TOPIC} ({', '.join(KEYWORDS)})")
        show(f"Site:  {result.pages} modules, {result.wanted} of them for mail. Seed: {result.seed}\n")
        rows = [(name, each.requests, each.found, "#" * each.found) for name, each in result.entrants.items()]
        show_table(("Strategy", "Requests", "Mail modules found", ""), rows)
        learned = result.entrants["learned"].collection
        show(f"\n$ {command('search', learned.path if keep else 'DIR', QUERY)}\n")
        for hit in learned.search(QUERY, limit=3):
            show_hit(hit)
        for each in result.entrants.values():
            each.collection.close()
    say(f"Now your own: {command('crawl', 'birds', 'URL', '--topic', 'birds, nests', '--max-pages', 200)}")
