"""`scenthound export`."""

from typing import Annotated

import typer

from scenthound.cli import completion
from scenthound.cli.app import Dir, app, counted, opened, say

_UNITS = {"chunks": "chunk", "markdown": "file", "skipped": "URL", "links": "link"}


@app.command(epilog="Example: scenthound export birds -o birds.chunks.jsonl")
def export(
    folder: Dir,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Its suffix names the format; - is standard output."
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="jsonl, csv, chunks, markdown, warc, wacz, skipped, graphml, links or ranks.",
            autocompletion=completion.formats,
        ),
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Add off-topic pages and duplicates.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only what to add, replace or delete since then, such as 3d."),
    ] = None,
) -> None:
    """Write the pages as JSON Lines, CSV, chunks, Markdown files, WARC or WACZ."""
    from scenthound.plugins.export.formats import Format, format_of

    count = opened(folder).export(output, format=format, all=all, since=since)
    kind = format_of(output, format)
    say_written(counted(count, "change" if since else _UNITS.get(kind, "page")), output)
    if not count and not (all or since or kind is Format.SKIPPED):
        say("No page is on topic yet. --all adds the others, and `scenthound status` says what was fetched.")


def say_written(what: str, output: str) -> None:
    say(f"Wrote {what} to {'standard output' if output == '-' else output}.")
