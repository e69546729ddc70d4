"""A crawl from beginning to end."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from scenthound.api import forgetting, interrupts
from scenthound.api.alerts import Alerts
from scenthound.api.configuring import configured
from scenthound.api.crews import mustered
from scenthound.api.running import OnProgress, drive, in_thread, result_of, stop
from scenthound.config import Settings
from scenthound.crawl import keeper, launch
from scenthound.crawl.indexer import catch_up
from scenthound.errors import ScenthoundError
from scenthound.focus.classifier import Classifier
from scenthound.focus.order import Order
from scenthound.focus.strategies import order_for
from scenthound.folder import Folder
from scenthound.store import index_pages, retries


def crawl(
    folder: Folder,
    given: Mapping[str, Any],
    *,
    order: Order | None,
    classifier: Classifier | None,
    on_progress: OnProgress | None,
    retry: bool | str | Iterable[str] = False,
    cluster: str | None = None,
    workers: int | None = None,
) -> None:
    forgetting.resume(folder)
    with folder.crawling(), interrupts.stopping(partial(stop, folder)), ExitStack() as stack:
        before, settings = folder.settings(), configured(folder, given)
        folder.save(settings)
        try:
            crew = stack.enter_context(
                mustered(
                    folder, settings, cluster=cluster, workers=workers, order=order, classifier=classifier
                )
            )
            result_of(interrupts.finished(in_thread(partial(launch.prepare, folder, settings))))
            if retry:
                with folder.database.write() as db:
                    retries.on_request(
                        db, [] if retry is True else [retry] if isinstance(retry, str) else [*retry]
                    )
        except ScenthoundError:
            folder.save(before)
            raise
        for each in _rounds(folder, settings):
            launch.open_crawl(folder, each, order or order_for(each))
            is_interrupted = drive(folder, crew, on_progress)
        index_pages.update(folder.database)
        if settings.has_topic:
            keeper.judge_again(folder.database, settings)
        launch.update_records(folder, settings)
        forgetting.after_run(folder)
        catch_up(folder)
        Alerts(folder).send()
    if is_interrupted:
        raise KeyboardInterrupt


def _rounds(folder: Folder, settings: Settings) -> Iterator[Settings]:
    """One run, and with a search engine more of them, for as long as it refills the frontier."""
    began = time.monotonic()
    yield settings
    if settings.searxng:
        from scenthound.api.seeding import more_rounds

        yield from more_rounds(folder, settings, began)
