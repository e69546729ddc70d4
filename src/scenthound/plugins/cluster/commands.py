"""`scenthound worker` and `scenthound move`."""

from typing import Annotated

import typer

from scenthound.cli.app import Commands, Dir, opened, say
from scenthound.cli.help import CLUSTER

app = Commands()


@app.command(
    section=CLUSTER,
    rank=10,
    epilog="Example: scenthound worker --database postgresql://crawler@db.example/birds",
)
def worker(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="The collection's folder, if this machine has it.")
    ] = None,
    database: Annotated[str | None, typer.Option(metavar="URL", help="Its PostgreSQL database.")] = None,
    archive: Annotated[
        str | None, typer.Option(metavar="URL", help="Its archive, if this machine has it at another path.")
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Take the hosts pinned to it (default: $SCENTHOUND_REGION)."),
    ] = None,
    processes: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=256, help="Processes that read pages, on this machine."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Leave after one run, and wait for no other.")] = False,
) -> None:
    """Help with a crawl that is kept in PostgreSQL. Ctrl-C or SIGTERM hands its hosts back and leaves."""
    import logging
    import signal
    import threading

    leave = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
        leave.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    logging.getLogger("scenthound").setLevel(logging.INFO)

    from scenthound.core.engine.running import in_thread, result_of
    from scenthound.plugins.cluster.api import work

    # In a thread of its own, so that the handler never interrupts the holder of the event's lock.
    result_of(
        in_thread(
            lambda: work(
                folder,
                database=database,
                archive=archive,
                region=region,
                processes=processes,
                once=once,
                leave=leave,
            )
        )
    )


@app.command(
    section=CLUSTER,
    rank=20,
    epilog="Example: scenthound move birds --database postgresql://crawler@db.example/birds --archive s3://crawls/birds",
)
def move(
    folder: Dir,
    database: Annotated[str | None, typer.Option(metavar="URL", help="An empty PostgreSQL database.")] = None,
    archive: Annotated[str | None, typer.Option(metavar="URL", help="A folder or an fsspec address.")] = None,
    home: Annotated[
        bool, typer.Option("--home", help="Bring both back into the collection's folder.")
    ] = False,
) -> None:
    """Take a collection's database or archive elsewhere. Nothing is deleted, and it is safe to repeat."""
    moved = opened(folder).move(database=database, archive=archive, home=home)
    say(f"Database: {moved.database}\nArchive:  {moved.archive}")
    for place in moved.left_behind:
        say(f"No longer used by this folder: {place}")
