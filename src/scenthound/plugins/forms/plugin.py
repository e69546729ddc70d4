"""The hooks that find search forms, send their queries and read the results."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from scenthound.core.dom import Tree
    from scenthound.core.engine.commit import Commit
    from scenthound.core.engine.middleware import Middleware, WorkerContext
    from scenthound.core.engine.parsed_page import ParsedPage
    from scenthound.core.folder import Folder
    from scenthound.core.pages.erasure import Erasure
    from scenthound.settings import Settings

NAME = "forms"


@hookimpl
def queue_urls(db: "Connection", settings: "Settings") -> None:
    from scenthound.plugins.forms import scheduler

    scheduler.resume(db, settings)


@hookimpl
def fetch(worker: "WorkerContext") -> "Middleware":
    from scenthound.plugins.forms.middleware import Submitting

    return Submitting(worker)


@hookimpl
def inspect_tree(page: "ParsedPage", tree: "Tree") -> None:
    from scenthound.plugins.forms import parsing

    parsing.inspect(page, tree)


@hookimpl
def parse(page: "ParsedPage") -> None:
    from scenthound.plugins.forms import parsing

    parsing.note_forms(page)


@hookimpl
def parse_query(page: "ParsedPage") -> None:
    from scenthound.plugins.forms import parsing

    parsing.read_response(page)


@hookimpl
def commit(batch: "Commit") -> None:
    from scenthound.plugins.forms.scheduler import FormScheduler

    scheduler = FormScheduler(batch.settings, batch.scope, batch.order)
    if batch.visits:
        batch.seen.extend(scheduler.record(batch.db, batch.run, batch.visits, batch.standings, batch.offsets))
    scheduler.take_up(batch.db, batch.run)


@hookimpl
def forget(folder: "Folder", erasure: "Erasure") -> None:
    from scenthound.plugins.forms import api

    api.forget(folder, erasure)
