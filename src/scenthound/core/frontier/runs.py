"""A run of `crawl` or `refresh`: its settings, its budget, its leader and why it stopped.

The budget is exact because a worker makes only requests that it was granted, and the grants of all workers
never exceed what is left.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from scenthound.core.frontier.leases import LeasesLost
from scenthound.core.storage.database import clock
from scenthound.core.storage.schema import outbox, runs, workers
from scenthound.core.visits import Lane
from scenthound.settings import Settings, settings_from_toml

MAX_UNCONSUMED = 100  # how many pages a run may get ahead of the user's `on_page` or `stream`


class Stop(StrEnum):
    DRY = "no URL is left to fetch"
    MAX_PAGES = "it reached --max-pages"
    MAX_TIME = "it reached --max-time"
    MIN_HARVEST = "its harvest stayed below --min-harvest"
    RANK_SHARE = "it reached --rank-share"
    SATISFIED = "its strategy has all that it was asked for"
    NO_WORKERS = "it had no workers"
    BROKEN = "its process ended before it did"
    REPAIRED = "a repair read it back from the archive"
    ASKED = "it was asked to stop"


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    lane: Lane
    started_at: float
    budget: int | None
    requests: int
    keeper: int | None
    stop: Stop | None
    stopped_at: float | None
    rank_held: float | None
    consumed: int | None = None  # the position in the outbox of the user's `on_page` or `stream`


_LATEST = select(*(runs.c[name] for name in Run.__slots__)).order_by(runs.c.id.desc()).limit(1)
_BY_ID = _LATEST.where(runs.c.id == bindparam("run"))
_SPENT = select(func.sum(runs.c.requests)).where(runs.c.lane == bindparam("lane"))
_IS_WORKER = workers.c.id == bindparam("worker")
_BATCHES = select(workers.c.batches).where(_IS_WORKER)
_GRANTED_TO_OTHERS = select(func.sum(workers.c.granted)).where(~_IS_WORKER)
_GRANT = workers.update().where(_IS_WORKER).values(granted=bindparam("grant"))
_CHARGE_RUN = (
    runs.update().where(runs.c.id == bindparam("run")).values(requests=runs.c.requests + bindparam("more"))
)
_CHARGE_WORKER = (
    workers.update()
    .where(_IS_WORKER)
    .values(batches=bindparam("batch"), requests=workers.c.requests + bindparam("more"))
)


def latest(db: Connection, lane: Lane | None = None) -> Run | None:
    row = db.execute(_LATEST if lane is None else _LATEST.where(runs.c.lane == lane)).first()
    return _run_of(row) if row else None


def by_id(db: Connection, run: int) -> Run:
    return _run_of(db.execute(_BY_ID, {"run": run}).one())


def _run_of(row: Any) -> Run:
    return Run(**row._asdict() | {"lane": Lane(row.lane), "stop": row.stop and Stop[row.stop]})


def settings_of(db: Connection, run: Run) -> Settings:
    return settings_from_toml(db.execute(select(runs.c.settings).where(runs.c.id == run.id)).scalar_one())


def settings_if_open(db: Connection, run: Run) -> Settings | None:
    written = db.scalar(select(runs.c.settings).where(runs.c.id == run.id, runs.c.stop.is_(None)))
    return None if written is None else settings_from_toml(written)


def spent(db: Connection, lane: Lane) -> int:
    return int(db.scalar(_SPENT, {"lane": lane}) or 0)


def begin(db: Connection, lane: Lane, settings: Settings, budget: int | None) -> None:
    db.execute(runs.update().values(settings=""))  # they can be large, and only the latest are needed
    db.execute(
        runs.insert().values(lane=lane, settings=settings.to_toml(), started_at=clock(db), budget=budget)
    )


def stop(db: Connection, why: Stop) -> None:
    db.execute(runs.update().where(runs.c.stop.is_(None)).values(stop=why.name, stopped_at=clock(db)))


def is_recorded(db: Connection, worker: int, batch: int) -> bool:
    """Return whether a batch is already recorded. A commit may succeed although its connection is lost.

    Raise `LeasesLost` for a worker that was taken for dead, so that nothing that it brings counts.
    """
    recorded = db.scalar(_BATCHES, {"worker": worker})
    if recorded is None:
        raise LeasesLost
    return bool(recorded >= batch)


def spend(db: Connection, run: Run, worker: int, *, batch: int, requests: int) -> None:
    db.execute(_CHARGE_RUN, {"run": run.id, "more": requests})
    db.execute(_CHARGE_WORKER, {"worker": worker, "batch": batch, "more": requests})


def grant(db: Connection, run: Run, worker: int, wanted: int) -> int:
    """Set how many unreported requests a worker may have made, to `wanted` or what the budget leaves.

    A slow consumer lowers only the number that is returned: the saved one must cover requests in flight.
    """
    room = wanted
    if run.consumed is not None:
        room = max(MAX_UNCONSUMED - (db.scalar(select(func.max(outbox.c.seq))) or 0) + run.consumed, 0)
    if run.budget is None:
        return min(wanted, room)
    others = db.scalar(_GRANTED_TO_OTHERS, {"worker": worker}) or 0
    granted = max(min(wanted, run.budget - run.requests - int(others)), 0)
    is_alive = db.execute(_GRANT, {"worker": worker, "grant": granted}).rowcount
    return min(granted, room) if is_alive else 0


def note_consumed(db: Connection, seq: int) -> None:
    db.execute(runs.update().where(runs.c.stop.is_(None)).values(consumed=seq))


def claim_leader(db: Connection, run: Run, worker: int) -> bool:
    """Return whether this worker is the leader, which it becomes if the last one has no heartbeat."""
    if run.keeper == worker:
        return True
    if db.scalar(select(workers.c.id).where(workers.c.id == run.keeper, workers.c.expires_at >= clock(db))):
        return False
    db.execute(runs.update().where(runs.c.id == run.id).values(keeper=worker))
    return True
