"""`scenthound records`, and the options that other tables of records share with it."""

from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, Json, counted, opened, say, show_json, show_table
from scenthound.cli.help import USE
from scenthound.plugins.export.commands import say_written

app = Commands()

SHOWN = 50  # rows of a table, unless --limit says otherwise
_CELL_CHARS = 60

Words = Annotated[list[str] | None, typer.Argument(metavar="[WORDS]...", help="Words to find in any field.")]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write all rows as .csv or .jsonl instead."),
]
Limit = Annotated[
    int | None, typer.Option(metavar="N", min=0, help=f"How many to show (default {SHOWN}; all with --json).")
]
Offset = Annotated[int, typer.Option(metavar="N", min=0, help="How many to pass over.")]


@app.command(section=USE, rank=50, epilog="Example: scenthound records shop battery -o reviews.csv")
def records(
    folder: Dir,
    words: Words = None,
    output: Output = None,
    limit: Limit = None,
    offset: Offset = 0,
    json: Json = False,
) -> None:
    """List or export reviews, forum posts, or fields of your own."""
    table, text = opened(folder).records, " ".join(words or ())
    if output:
        say_written(counted(table.export(output, text), "record"), output)
        return
    found = table.search(text, limit=SHOWN if limit is None and not json else limit, offset=offset)
    if json:
        show_json(entry.row for entry in found)
        return
    if found:
        columns = table.columns
        show_table(columns, ([shortened(entry.fields.get(name)) for name in columns] for entry in found))
    say(f"{len(found):,} of {found.total:,}." if found.total else "No record matches.")


def shortened(value: object) -> object:
    return f"{value[: _CELL_CHARS - 1]}…" if isinstance(value, str) and value[_CELL_CHARS:] else value
