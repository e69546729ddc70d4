"""One worker's time in a run: it is put together, joins, keeps its leases alive, and leaves."""

import asyncio
import logging
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial

import msgspec

from scenthound.core.engine.committer import Committer
from scenthound.core.engine.downloader import Downloader, Fetcher, client_for, credentials_of
from scenthound.core.engine.middleware import WorkerContext
from scenthound.core.engine.pool import Pool
from scenthound.core.engine.visitor import Visitor, without_secrets
from scenthound.core.engine.worker import Budget, Worker
from scenthound.core.focus.classifier import Classifier
from scenthound.core.focus.learned import Learned
from scenthound.core.focus.order import Order
from scenthound.core.focus.strategies import order_for
from scenthound.core.focus.trained import Trained
from scenthound.core.frontier import leases, runs
from scenthound.core.frontier.junk_last import JunkLast
from scenthound.core.frontier.leases import LeasesLost
from scenthound.core.frontier.runs import Run
from scenthound.core.frontier.workbench import Workbench
from scenthound.core.pages import classifiers
from scenthound.core.redaction import Secrets
from scenthound.core.registry import plugins_named
from scenthound.core.storage import identity
from scenthound.core.storage.database import Database
from scenthound.core.storage.warc import Archive, capture
from scenthound.core.values import Response, WarcRecords
from scenthound.core.visits import Lane
from scenthound.settings import Settings

_LINGER_S, _REMOTE_LINGER_S = 0.3, 5.0  # an object store gets a file for each batch
_ROLL_CALL_S = 2.0  # for the workers of every region to join, before their hosts fall to others

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerLifecycle:
    database: Database
    archive: Archive
    region: str | None = None
    processes: int | None = None  # in place of the number in the settings
    leave: threading.Event = field(default_factory=threading.Event)
    order: Order | None = None  # in place of the one that the settings name
    classifier: Classifier | None = None  # in place of the built-in model, or a trained one
    fetcher: Fetcher | None = None  # in place of the web

    def work(self, run: Run | None = None) -> None:
        """Work on a run, by default the latest, until it stops or `leave` is set. It runs an event loop."""
        run = run or self.database.persist(runs.latest, writes=False)
        while run and not self.leave.is_set():
            settings = self.database.persist(partial(runs.settings_if_open, run=run), writes=False)
            if settings is None:
                return
            if self.processes is not None:
                settings = msgspec.structs.replace(settings, processes=self.processes)
            self.database.patience_s = settings.lease
            try:
                asyncio.run(self._work_on(run, settings))
            except* LeasesLost:
                _log.warning("This worker was out of touch for too long. It joins again, as a new one.")

    async def _work_on(self, run: Run, settings: Settings) -> None:
        trained = self.database.persist(classifiers.chosen, writes=False)
        classifier = self.classifier or (
            Trained.from_bytes(trained) if trained and not settings.classifier else None
        )
        order = self.order or order_for(
            settings, has_classifier=bool(classifier or settings.classifier or settings.plugins)
        )
        # With no budget, every page will be fetched in the end, and only speed counts.
        # An order that was chosen for its own sake is followed closely all the same.
        order_matters = run.budget is not None or not isinstance(order, Learned)
        is_narrow = order.reads_links and order_matters and run.lane is not Lane.REFRESH
        if order is not self.order and settings.strategy == Settings().strategy:
            order = JunkLast(order)
        name = f"{socket.gethostname()}-{os.getpid()}"
        collection = self.database.persist(identity.read, writes=False)
        writer = self.archive.writer(f"{collection.id}-run{run.id}")
        committer = Committer(self.database, writer, settings, order, region=self.region, is_narrow=is_narrow)
        async with AsyncExitStack() as stack:
            downloader, worker = await self._assemble(
                stack, settings, order, classifier, run, is_narrow=is_narrow
            )
            asked_at = time.monotonic()
            me = self.database.persist(lambda db: leases.join(db, name, self.region, settings.lease))
            async with asyncio.TaskGroup() as tasks:
                heartbeat = tasks.create_task(self._keep_leases(me, downloader, settings.lease, asked_at))
                if settings.regions and self.database.is_shared:
                    await asyncio.sleep(_ROLL_CALL_S)
                handbacks = await worker.run(partial(committer.commit_batch, me, run), self.leave.is_set)
                heartbeat.cancel()
        self.database.persist(lambda db: leases.leave(db, me, handbacks))

    async def _assemble(
        self,
        stack: AsyncExitStack,
        settings: Settings,
        order: Order,
        classifier: Classifier | None,
        run: Run,
        *,
        is_narrow: bool,
    ) -> tuple[Downloader, Worker]:
        credentials = credentials_of(settings)
        client = await stack.enter_async_context(client_for(settings, credentials))
        downloader = Downloader(self.fetcher or client, settings, self.database)
        await client.sign_in(downloader.fetch)
        pool, budget = Pool(settings, reads_links=order.reads_links, classifier=classifier), Budget()
        secrets = Secrets(credentials.named_values)

        async def pack(response: Response) -> WarcRecords:
            return capture(await without_secrets(secrets, settings.max_bytes, response))

        context = WorkerContext(settings, self.database, downloader, budget.take, pack)
        made = plugins_named(settings.plugins).hook.fetch(worker=context)
        middlewares = [await stack.enter_async_context(middleware) for middleware in made]
        for middleware in middlewares:
            downloader.wrap(middleware)
        budget.spare = sum(middleware.spare_requests for middleware in middlewares)
        visitor = Visitor(settings, downloader, pool, self.archive, credentials, middlewares)
        explore = settings.explore if is_narrow and order.explores else None
        workbench = Workbench(
            downloader.pace,
            explore=explore,
            delay_s=settings.delay,
            max_per_host=settings.max_pages_per_host,
            starts_slowly=run.budget is not None and run.lane is Lane.CRAWL and not is_narrow,
        )
        linger_s = (
            _REMOTE_LINGER_S if "://" in (settings.archive or "").removeprefix("file://") else _LINGER_S
        )
        return downloader, Worker(
            settings, workbench, downloader, pool, visitor, budget, is_narrow=is_narrow, linger_s=linger_s
        )

    async def _keep_leases(
        self, worker: int, downloader: Downloader, lease_s: float, renewed_at: float
    ) -> None:
        """Fencing protects the database. To protect the sites, the gate shuts well before a lease can end."""
        renew = partial(leases.renew, worker=worker, lease_s=lease_s)
        heartbeat = partial(self.database.persist, renew, in_turn=False)
        thread = ThreadPoolExecutor(1)  # the loop's own threads can all be waiting for name servers
        try:
            while True:
                downloader.open_until = renewed_at + lease_s / 2
                await asyncio.sleep(lease_s / 6)
                renewed_at = time.monotonic()
                if not await asyncio.wrap_future(thread.submit(heartbeat)):
                    raise LeasesLost
        finally:
            thread.shutdown(wait=False)
