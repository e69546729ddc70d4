"""`scenthound forget`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from scenthound.cli.app import Commands, Dir, command, counted, opened, say
from scenthound.cli.help import UPDATE
from scenthound.errors import ScenthoundError

if TYPE_CHECKING:
    from scenthound.plugins.forget.api import Forgotten

app = Commands()

_SHOWN = 20


@app.command(
    section=UPDATE,
    rank=70,
    epilog="Example: scenthound forget birds https://example.org/private old.example.org",
)
def forget(
    folder: Dir,
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="URL|HOST...", help="Pages, or without any slash, whole hosts with their subdomains."
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase pages or hosts for good, from the archive too."""
    collection = opened(folder)
    if not yes:
        planned = collection.forget(targets, dry_run=True)
        say(f"This erases {_amount(planned)}, and cannot be undone. These will never be requested again:")
        _list(planned)
        if not sys.stdin.isatty():
            raise ScenthoundError(
                f"Nothing was erased. To go ahead, run: {command('forget', folder, *targets, '--yes')}"
            )
        if not typer.confirm("Erase them?", err=True):
            say("Nothing was erased.")
            raise typer.Exit(1)
    erased = collection.forget(targets)
    if erased.is_pending:
        say(f"Took {_amount(erased)} out of search and exports. The running crawl erases them when it ends.")
    else:
        say(f"Erased {_amount(erased)}." if erased.pages else "No page was stored there.")
    if yes:
        say("These will never be requested again:")
        _list(erased)


def _amount(forgotten: "Forgotten") -> str:
    return f"{counted(forgotten.pages, 'page')} ({counted(forgotten.versions, 'version')})"


def _list(forgotten: "Forgotten") -> None:
    """Addresses on other hosts than the named ones come first, as they may be unexpected."""
    from scenthound.core.urls import host_of

    for host in forgotten.hosts:
        say(f"  everything on {host} and its subdomains")
    say_urls(sorted(forgotten.urls, key=lambda url: host_of(url) in forgotten.hosts), _SHOWN)


def say_urls(urls: Sequence[str], most: int) -> None:
    for url in urls[:most]:
        say(f"  {url}")
    if len(urls) > most:
        say(f"  and {len(urls) - most:,} more")
