"""`scenthound images`."""

from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show, show_json
from scenthound.cli.help import USE
from scenthound.plugins.assets.settings import AssetSettings

app = Commands()

_SHOWN = 20


@app.command(section=USE, rank=55, epilog="Example: scenthound images birds arctic tern -o terns/")
def images(
    folder: Dir,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORDS]...", help="Words in or around the image.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write a .csv or .jsonl, or a folder with the files."
        ),
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Add the images of off-topic pages.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help=f"How many to show (default {_SHOWN}; all with --json)."),
    ] = None,
    json: Json = False,
) -> None:
    """Search or export the images that `crawl --assets` archived."""
    collection, text = opened(folder), " ".join(words or ())
    if output:
        total = collection.images.export(output, text, all=all)
        say(f"Wrote {counted(total, 'image')} to {'standard output' if output == '-' else output}.")
    else:
        found = collection.images.search(text, all=all, limit=_SHOWN if limit is None and not json else limit)
        total = found.total
        show_json(found.items if json else ())
        for image in () if json else found.items:
            size = f"  {image.width}x{image.height}" if image.width else ""
            show(f"{image.url}{size}\n  {image.caption or image.alt or image.context}\n  on {image.page}")
        say(f"{len(found.items):,} of {counted(total, 'image')}." if total else "No image matches.")
    if not (total or AssetSettings.of(collection.settings).assets):
        say(f"To archive the images of the stored pages:  {command('crawl', folder, '--assets')}")
