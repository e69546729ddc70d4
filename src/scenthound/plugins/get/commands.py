"""`scenthound get`."""

from dataclasses import asdict
from typing import Annotated

import typer

from scenthound.cli.app import Commands, say, show, show_json
from scenthound.cli.help import COLLECT

app = Commands()


@app.command(section=COLLECT, rank=25, epilog="Example: scenthound get example.org/terns > terns.md")
def get(
    url: Annotated[str, typer.Argument(metavar="URL", show_default=False)],
    json: Annotated[
        bool, typer.Option("--json", help="Print its fields, Markdown and links as JSON.")
    ] = False,
    keep: Annotated[list[str] | None, typer.Option(metavar="CSS", help="Where the main text is.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="CSS", help="What to leave out of it.")] = None,
    timeout: Annotated[
        str | None, typer.Option(metavar="SPAN", help="How long to wait for a response.")
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="TEXT", help="The User-Agent to send.")] = None,
    contact: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where a site can reach you.")
    ] = None,
    cookies: Annotated[
        str | None, typer.Option(metavar="FILE", help="Cookies exported from a browser.")
    ] = None,
    credentials: Annotated[str | None, typer.Option(metavar="FILE", help="How to sign in to sites.")] = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Follow redirects to private addresses.")
    ] = False,
) -> None:
    """Print one page as Markdown, without a collection."""
    from scenthound.plugins.get import api

    page = api.get(
        url,
        keep=keep,
        drop=drop,
        timeout=timeout,
        agent=agent,
        contact=contact,
        cookies=cookies,
        credentials=credentials,
        allow_private=allow_private,
    )
    if json:
        show_json([asdict(page) | {"markdown": page.markdown, "links": page.links}])
    else:
        show(page.markdown)
    if page.reserved:
        say(f"The site reserves some uses of this page: {', '.join(page.reserved)}.")
