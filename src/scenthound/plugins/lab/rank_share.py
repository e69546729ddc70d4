"""Following how much of the seeds' PageRank a crawl is sure to hold."""

from sqlalchemy import Connection

from scenthound.core.frontier.runs import Run
from scenthound.core.pages import learning, links
from scenthound.core.storage.schema import runs
from scenthound.core.visits import Lane
from scenthound.plugins.lab.orders.importance import GROWTH
from scenthound.settings import Settings


class RankWatch:
    """The share only rises, so a figure that is a little old is still a lower bound."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_wanted = settings.rank_share is not None or "rankmass" in settings.strategy.lower()
        self._due_at = self._share = 0.0

    def is_enough(self, db: Connection, run: Run) -> bool:
        if self._is_wanted and run.lane is Lane.CRAWL and learning.lesson_count(db) >= self._due_at:
            self.measure(db, run)
        return self._settings.rank_share is not None and self._share >= self._settings.rank_share > 0

    def measure(self, db: Connection, run: Run) -> None:
        if self._is_wanted:
            self._due_at = int(learning.lesson_count(db) * GROWTH) + 1
            self._share = links.rank_held(db, self._settings.seeds)
            db.execute(runs.update().where(runs.c.id == run.id).values(rank_held=self._share))
