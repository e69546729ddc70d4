"""`scenthound export`."""

from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, counted, opened, say
from scenthound.cli.help import USE

app = Commands()


def _formats() -> list[str]:
    from scenthound.core.output.exporters import exporters

    return list(exporters())


@app.command(section=USE, rank=20, epilog="Example: scenthound export birds -o birds.chunks.jsonl")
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
            help="jsonl, csv, chunks, markdown, warc, wacz, skipped, graphml, links, ranks, or a plugin's.",
            autocompletion=_formats,
        ),
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Add off-topic pages and duplicates.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only what to add, replace or delete since then, such as 3d."),
    ] = None,
    chunk_size: Annotated[
        int | None, typer.Option(metavar="N", help="The most that a chunk holds: 400 tokens, or 1,200 chars.")
    ] = None,
    chunk_overlap: Annotated[
        int, typer.Option(metavar="N", help="How much of the prose before it a chunk repeats.")
    ] = 0,
    chunk_unit: Annotated[str, typer.Option(metavar="tokens|chars", help="What those two count.")] = "tokens",
    include_reserved: Annotated[
        bool,
        typer.Option("--include-reserved", help="Add the chunks of pages that refuse use as AI input."),
    ] = False,
) -> None:
    """Write the pages as JSON Lines, CSV, chunks, Markdown files, WARC or WACZ."""
    from scenthound.core.output.exporters import exporter_for

    collection = opened(folder)
    count = collection.export(
        output,
        format=format,
        all=all,
        since=since,
        chunk_size=chunk_size,
        chunk_overlap=chunk_overlap,
        chunk_unit=chunk_unit,
        include_reserved=include_reserved,
    )
    unit = exporter_for(output, format, collection.settings.plugins).unit
    say_written(counted(count, "change" if since else unit), output)
    if not (count or all or since or unit == "URL" or collection.status().on_topic):
        say("No page is on topic yet. --all adds the others, and `scenthound status` says what was fetched.")


def say_written(what: str, output: str) -> None:
    say(f"Wrote {what} to {'standard output' if output == '-' else output}.")
