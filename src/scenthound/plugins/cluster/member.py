"""A worker that knows nothing but the database's address, under Ray or any other supervisor."""

import logging
import os
import socket
import threading
from dataclasses import dataclass, field
from functools import cached_property

from scenthound.core.engine import startup
from scenthound.core.engine.lifecycle import WorkerLifecycle
from scenthound.core.focus.classifier import Classifier
from scenthound.core.focus.order import Order
from scenthound.core.frontier import runs
from scenthound.core.frontier.runs import Run
from scenthound.core.storage import identity
from scenthound.core.storage.database import Database
from scenthound.core.storage.warc import Archive
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings

REGION_VARIABLE = "SCENTHOUND_REGION"
_POLL_S = 0.5

_log = logging.getLogger(__name__)


@dataclass
class ClusterMember:
    """Its constructor opens nothing, so Ray can restart it while the database is down."""

    address: str = field(repr=False)  # it may hold a password
    archive: str | None = None  # where this machine finds it, if not where the crawl said
    region: str | None = None
    processes: int | None = None
    order: Order | None = None
    classifier: Classifier | None = None
    leave: threading.Event = field(default_factory=threading.Event)

    @cached_property
    def database(self) -> Database:
        return Database(self.address)

    def check(self, settings: Settings) -> None:
        """Refuse to work without the files and extras that the settings name, or on another archive."""
        try:
            startup.check(settings)
            self._archive().check(self.database.persist(identity.read, writes=False).probe)
        except ScenthoundError as error:
            raise ScenthoundError(f"The worker on {socket.gethostname()} cannot join. {error}") from None

    def work(self) -> None:
        """Work on the open run, if there is one, until it stops."""
        run = self._open_run()
        if run is None or (settings := self._settings_of(run)) is None:
            return
        try:
            self.check(settings)
        except ScenthoundError:
            if self._settings_of(run) is None:
                return  # the run has just ended, and taken its probe away
            raise
        region = self.region or os.environ.get(REGION_VARIABLE) or None
        _log.info("Working on run %d.", run.id)
        WorkerLifecycle(
            self.database, self._archive(), region, self.processes, self.leave, self.order, self.classifier
        ).work(run)

    def serve(self, *, once: bool) -> None:
        """Wait for runs and work on each, until `leave` is set."""
        _log.info("Waiting for a crawl on %s.", self.database.name)
        while not self.leave.is_set():
            if self._open_run() is None:
                self.leave.wait(_POLL_S)
                continue
            self.work()
            if once:
                return

    def _open_run(self) -> Run | None:
        run = self.database.persist(runs.latest, writes=False)
        return None if run is None or run.stop else run

    def _settings_of(self, run: Run) -> Settings | None:
        return self.database.persist(lambda db: runs.settings_if_open(db, run), writes=False)

    def _archive(self) -> Archive:
        location = self.archive or self.database.persist(identity.read, writes=False).archive
        assert location  # a run announces its archive before it opens
        return Archive(location)
