"""`scenthound changes`, `versions` and `diff`."""

from typing import TYPE_CHECKING, Annotated

import typer

from scenthound.cli.app import (
    Commands,
    Dir,
    Json,
    counted,
    opened,
    printable,
    say,
    show,
    show_json,
    show_table,
)
from scenthound.cli.help import UPDATE
from scenthound.cli.status import checks_in_words

if TYPE_CHECKING:
    from scenthound.plugins.refresh.history import Edit, Version

app = Commands()

Url = Annotated[str, typer.Argument(metavar="URL", help="The page's address.", show_default=False)]

_MARKS = {"same": ("{}", ""), "removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}


@app.command(section=UPDATE, rank=20, epilog="Example: scenthound changes birds --since yesterday")
def changes(
    folder: Dir,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Such as 2026-03-01 or 3d. Default: the latest refresh."),
    ] = None,
    layers: Annotated[
        list[str] | None,
        typer.Option("--layer", metavar="NAME", help="Count changes in text, images or layout."),
    ] = None,
    all: Annotated[
        bool, typer.Option("--all", help="Also pages that no export holds, such as those off topic.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(metavar="PART", help="Only addresses with this in them; * is anything.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="WORDS", help='Only pages about these, such as "avian flu, terns".')
    ] = None,
    json: Json = False,
) -> None:
    """List the new, changed and removed pages of the export."""
    collection = opened(folder)
    found = collection.history.stream(since, layers=layers or (), all=all, url=url, topic=topic)
    if json:
        show_json(found)
        return
    each = None
    for each in found:
        notes = ", ".join([*each.layers, *([f"moved from {each.moved_from}"] if each.moved_from else [])])
        line = f"{each.at.astimezone():%Y-%m-%d %H:%M}  {each.change:7}  {each.url}"
        show(f"{line}  ({notes})" if notes else line)
    if each is None:
        if url or topic:
            say("No change matches.")
        elif since:
            say("No change is known since then.")
        else:
            say("No change is known from the latest refresh. --since looks further back.")
        if not all and (
            others := collection.history.changes(
                since, layers=layers or (), all=True, url=url, topic=topic, limit=0
            ).total
        ):
            say(f"--all lists {counted(others, 'change')} to pages that are not exported.")
    if (checks := collection.history.checks()) and checks.unchecked:
        say(f"The latest refresh: {checks_in_words(checks)}.")


@app.command(section=UPDATE, rank=30, epilog="Example: scenthound versions birds example.org/terns")
def versions(folder: Dir, url: Url, json: Json = False) -> None:
    """List the versions of a page."""
    found = opened(folder).history.versions(url)
    if json:
        show_json(found)
    else:
        show_table(
            ("Version", "Fetched", "Title"), ((each.number, _when(each), each.title) for each in found)
        )


@app.command(section=UPDATE, rank=40, epilog="Example: scenthound diff birds example.org/terns --from 1")
def diff(
    folder: Dir,
    url: Url,
    old: Annotated[
        int | None, typer.Option("--from", metavar="N", help="Default: the version before.")
    ] = None,
    new: Annotated[int | None, typer.Option("--to", metavar="N", help="Default: the latest version.")] = None,
    json: Json = False,
) -> None:
    """Show how two versions of a page differ."""
    found = opened(folder).history.diff(url, old, new)
    if json:
        show_json([found])
        return
    show(f"{found.url} (since removed from its site)" if found.is_removed else found.url)
    if found.old == found.new:
        show(
            f"There is nothing to compare version {found.new.number} with. It was fetched {_when(found.new)}."
        )
    else:
        show(
            f"From version {found.old.number} ({_when(found.old)}) to {found.new.number} ({_when(found.new)})"
        )
        show("Text:    " + ("changed" if found.text else "the same"))
        for edit in found.text:
            _show_edit(edit)
        show("Layout:  " + ("changed" if found.layout else "the same"))
    images = {"added": found.images_added, "removed": found.images_removed, "changed": found.images_changed}
    for how, addresses in images.items():
        for address in addresses:
            show(f"Image:   {how} {address}")


def _when(version: "Version") -> str:
    return f"{version.fetched_at.astimezone():%Y-%m-%d %H:%M}"


def _show_edit(edit: "Edit") -> None:
    from rich.console import Console
    from rich.text import Text

    pieces = (
        (_MARKS[each.mark][0].format(printable(each.text)), _MARKS[each.mark][1]) for each in edit.pieces
    )
    Console(soft_wrap=True).print(Text.assemble((f"@ line {edit.line}\n", "cyan"), *pieces, "\n"))
