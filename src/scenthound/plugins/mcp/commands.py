"""`scenthound mcp`."""

from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, opened
from scenthound.cli.help import USE
from scenthound.errors import require_extra

app = Commands()


@app.command(section=USE, rank=60, epilog="Example: scenthound mcp birds --allow-crawl")
def mcp(
    folder: Dir,
    allow_crawl: Annotated[bool, typer.Option("--allow-crawl", help="Let the agent start crawls.")] = False,
    max_pages: Annotated[
        int, typer.Option(metavar="N", min=1, help="The requests that its crawls may make in all.")
    ] = 200,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let it give seeds on private addresses.")
    ] = False,
    include_reserved: Annotated[
        bool, typer.Option("--include-reserved", help="Also serve pages that refuse use as AI input.")
    ] = False,
) -> None:
    """Serve the collection to an agent, by the Model Context Protocol on standard input and output."""
    require_extra("mcp", "mcp", needed_for="scenthound mcp")
    from scenthound.plugins.mcp.server import server_for

    with opened(folder) as collection:
        server_for(
            collection,
            crawl_budget=max_pages if allow_crawl else 0,
            allow_private=allow_private,
            include_reserved=include_reserved,
        ).run()
