"""The `scenthound` command: those of the core, and those that installed plugins register."""

from typing import Annotated

import typer

from scenthound.cli import crawl, serve, status
from scenthound.cli.app import Commands, show
from scenthound.core.registry import installed_plugins

app = Commands(
    help="Give it a topic and seeds. It finds the pages on that topic, for you to search and export.",
    epilog="""scenthound demo
scenthound crawl birds example.org --topic "birds, nests" --max-pages 200
scenthound search birds tern
scenthound crawl --help""",
)


@app.callback(invoke_without_command=True)
def _version(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        from importlib import metadata

        show(f"scenthound {metadata.version('scenthound')}")
        raise typer.Exit


for module in (crawl, serve, status):
    app.add_typer(module.app)
installed_plugins().hook.register_commands(app=app)
