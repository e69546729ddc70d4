"""The duties of exactly one worker: free dead workers' hosts, retrain, re-score and end the run."""

import math
import time

from sqlalchemy import Connection

from scenthound.core.engine.policy import SchedulingPolicy
from scenthound.core.engine.retraining import TRAINING_PAGES as TRAINING_PAGES
from scenthound.core.engine.retraining import judge_all, train
from scenthound.core.focus.order import Order
from scenthound.core.frontier import leases, queue, runs
from scenthound.core.frontier.runs import Run, Stop
from scenthound.core.pages import clocks, learning
from scenthound.core.pages.learning import published
from scenthound.core.storage.database import Database, clock
from scenthound.core.visits import Lane
from scenthound.settings import Settings

HARVEST_REQUESTS = (50, 1000)  # the recent harvest is that of the run's last tenth, within these bounds
_RESCORE_ROWS = 5000


class Leader:
    def __init__(self, settings: Settings, order: Order, policy: SchedulingPolicy) -> None:
        self._settings, self._order, self._policy = settings, order, policy
        self._rescored_for: tuple[int, int] | None = None  # the versions of the page model and of the order
        self._is_rescoring = False
        self._rescored_to: int | None = None
        self._rescore_at = 0.0
        self._clock_lead_s = -math.inf  # of the database's clock over the monotonic one, at the last look

    def tick(self, db: Connection, run: Run) -> None:
        self._follow_clock(db)
        leases.reap(db, self._settings.delay)
        if why := self._reason_to_stop(db, run):
            runs.stop(db, why)
            return
        # The models change most while the crawl is young, so they are trained on a widening schedule.
        model_version, growth = learning.model_version(db), self._policy.retrain_growth
        is_due = (
            self._settings.has_topic
            and run.lane is Lane.CRAWL
            and learning.lesson_count(db) > model_version.lessons * growth
        )
        if model_version.is_stale or is_due:
            train(db, published(db).topic)  # with its vocabulary, which may be a file on another machine
            model_version = learning.model_version(db)
        versions = (model_version.version * self._order.reads_links, self._order.revision)
        if versions != self._rescored_for and not self._is_rescoring:
            self._rescored_for, self._is_rescoring = versions, True
        if self._is_rescoring and time.monotonic() >= self._rescore_at:
            self._rescore(db, run)

    def _follow_clock(self, db: Connection) -> None:
        """Allow for a clock that is set back during the run. A slow query is not taken for such a step."""
        before, now, after = time.monotonic(), clock(db), time.monotonic()
        step_s, self._clock_lead_s = self._clock_lead_s - (now - before), now - after
        if step_s >= clocks.MIN_STEP_S:
            clocks.step_back(db, step_s)

    def _rescore(self, db: Connection, run: Run) -> None:
        began = time.monotonic()
        self._rescored_to = queue.rescore(
            db, run.lane, self._order, most=_RESCORE_ROWS, after=self._rescored_to
        )
        self._is_rescoring = self._rescored_to is not None
        self._rescore_at = began + (time.monotonic() - began) / self._policy.rescore_share

    def _reason_to_stop(self, db: Connection, run: Run) -> Stop | None:
        settings = self._settings
        if leases.is_frontier_empty(db):
            return Stop.DRY
        if run.budget is not None and run.requests >= run.budget:
            return Stop.MAX_PAGES
        if settings.max_time is not None and clock(db) - run.started_at >= settings.max_time:
            return Stop.MAX_TIME
        if settings.min_harvest and run.lane is Lane.CRAWL:
            least, most = HARVEST_REQUESTS
            harvest = learning.recent_harvest(db, min(max(run.requests // 10, least), most), in_run=run.id)
            if harvest is not None and harvest < settings.min_harvest:
                return Stop.MIN_HARVEST
        return Stop.SATISFIED if self._order.is_satisfied else None


def judge_again(database: Database, settings: Settings) -> None:
    """Judge every stored page by all that is known now, as is done before a run and after it."""
    judge_all(database, settings)
