"""A worker's dealings with the archive and the database, all on one thread.

One exchange archives a batch, commits it, and brings back what to do next. The archive is durable
before the database points at it, and a visit counts only if its host's lease still stands.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection

from scenthound.core.engine.commit import Commit
from scenthound.core.engine.downloader import Copy
from scenthound.core.engine.leader import Leader
from scenthound.core.focus.order import Order
from scenthound.core.frontier import leases, queue, runs
from scenthound.core.frontier import robots_cache as robots
from scenthound.core.frontier.junk_last import JunkLast
from scenthound.core.frontier.leases import Handback, Owned, Pause
from scenthound.core.frontier.outages import Outages
from scenthound.core.frontier.runs import Run
from scenthound.core.frontier.scope import Scope
from scenthound.core.pages import captures, history, learning, payoffs, retries, suspects
from scenthound.core.registry import plugins_named
from scenthound.core.storage.database import Database, clock
from scenthound.core.storage.warc import Appended, Writer
from scenthound.core.values import WarcOffset
from scenthound.core.visits import Candidate, Lane, Lease, Outlink, State, Visit
from scenthound.settings import Settings

LESSONS_RECALLED = 20_000  # when a worker starts
_HEADS_IN_MEMORY = 8000
_HEAD_SIZES = (8, 400)
_NARROW_HEAD = 48


class Stock(NamedTuple):
    """A host's candidates in a worker's memory."""

    in_head: int = 0
    out: int = 0
    best_score: float = -math.inf


@dataclass(frozen=True, slots=True)
class Batch:
    number: int
    visits: Sequence[tuple[Lease, Visit]]
    robots: Mapping[str, Copy]
    pauses: Mapping[str, Pause]
    handbacks: Sequence[Handback]
    stock: Mapping[str, Stock]
    requests_wanted: int


@dataclass(slots=True)
class Assignment:
    run: Run
    settled: list[int] = field(default_factory=list)
    owned: Sequence[Owned] = ()
    surplus: set[str] = field(default_factory=set)
    heads: dict[str, list[Candidate]] = field(default_factory=dict)
    granted: int = 0
    lessons: int = 0
    best_elsewhere: float = -math.inf
    model: bytes | None = None


class Committer:
    def __init__(
        self,
        database: Database,
        writer: Writer,
        settings: Settings,
        order: Order,
        *,
        region: str | None,
        is_narrow: bool,
    ) -> None:
        self._database, self._writer, self._settings, self._order = database, writer, settings, order
        self._region, self._is_narrow = region, is_narrow
        # A crawl that will run dry fetches every link in the end, so further links to one add nothing.
        may_end_early = is_narrow or settings.scope == "any" or settings.max_time or settings.min_harvest
        self._sums_evidence = order.reads_links and bool(may_end_early)
        self._scope = Scope(settings)
        self._leader = Leader(settings, order, is_narrow=is_narrow)
        self._hook, self._plugin_state = plugins_named(settings.plugins).hook, dict[str, Any]()
        self._patterns = order.patterns if isinstance(order, JunkLast) else None
        self._outages, self._demoted = Outages(), set[str]()  # hosts with a newly demoted pattern
        self._model_version = self._latest_version = 0
        with database.read() as db:
            self._label_marks = learning.label_marks(db)
            self._lessons = 0 if order.reads_graph else max(learning.lesson_count(db) - LESSONS_RECALLED, 0)

    def commit_batch(self, worker: int, run: Run, batch: Batch) -> Assignment:
        appended = self._writer.append([pack for _, visit in batch.visits for pack in visit.packs])
        assignment = self._database.persist(lambda db: self._transact(db, worker, run, batch, appended))
        self._model_version = self._latest_version
        return assignment

    def _transact(
        self, db: Connection, worker: int, run: Run, batch: Batch, appended: Appended
    ) -> Assignment:
        assignment = Assignment(run)
        if not runs.is_recorded(db, worker, batch.number):
            self._commit(db, worker, batch, appended, assignment)
        leases.release(db, worker, batch.handbacks)
        current = runs.by_id(db, run.id)
        if not current.stop and runs.claim_leader(db, current, worker):
            self._leader.tend(db, current)
            current = runs.by_id(db, run.id)
        assignment.run = current
        if not current.stop:
            self._plan(db, worker, batch, assignment)
        return assignment

    def _commit(
        self, db: Connection, worker: int, batch: Batch, appended: Appended, assignment: Assignment
    ) -> None:
        run, now = assignment.run, clock(db)
        runs.spend(
            db, run, worker, batch=batch.number, requests=sum(visit.requests for _, visit in batch.visits)
        )
        robots.save(db, batch.robots)
        held = leases.held(db, worker) if batch.visits or batch.pauses else set()
        leases.note_pauses(
            db, {lease.host: batch.pauses[lease.host] for lease in held if lease.host in batch.pauses}
        )
        if not batch.visits:
            self._call_plugins(db, run, (), {}, {})
            self._study(db)
            return
        if appended.places:
            captures.note_length(db, appended.file, appended.length)
        requests = Counter[str]()
        for lease, visit in batch.visits:
            requests[lease.host] += visit.requests
        if run.lane is not Lane.REFRESH:  # revisits do not use up --max-pages-per-host
            leases.count(db, "requests", requests)

        visits = [
            visit
            for lease, visit in batch.visits
            if lease in held and visit.ending.state is not State.WAITING
        ]
        assignment.settled = self.record(db, run, visits, _places(batch, appended.places), now)

    def record(
        self, db: Connection, run: Run, visits: Sequence[Visit], places: Mapping[int, WarcOffset], now: float
    ) -> list[int]:
        """Store archived visits and queue their links. Returns the URLs that no later link can change."""
        arrived = [visit for visit in visits if not visit.candidate.held]
        visits = suspects.screen(db, history.with_copies(db, visits), now)
        first_visits = [visit for visit in visits if not visit.candidate.held]
        queue.settle(db, visits, now)
        standings, probes = captures.record(db, first_visits, places, now)
        moved = history.record(db, visits, standings, places, run, now)
        learning.record(db, first_visits, standings, run.id, now, with_redirects=self._order.reads_graph)
        self._learn_patterns(db, first_visits, standings)
        retries.after_outage(db, [url for visit in arrived for url in self._outages.suspects(visit)], now)
        noted = self._call_plugins(db, run, visits, standings, places)
        self._study(db)

        outlinks = [outlink for visit in visits for outlink in visit.outlinks]
        redirects = [visit.redirect for visit in visits if visit.redirect]
        lane = Lane.FOUND if run.lane is Lane.REFRESH else run.lane
        settled = queue.add(db, [*outlinks, *redirects, *probes], lane, self._order) + noted
        history.follow(db, moved, run.lane)
        settled += [visit.candidate.lead.id for visit in visits if visit.ending.state is not State.SKIPPED]
        settled += [outlink.lead.id for outlink in outlinks if self._is_final(outlink)]
        for visit in visits:
            if visit.redirect and visit.has_cookies and not visit.redirect.refusal:
                queue.redirect_again(db, visit.redirect.lead, lane)
        return settled

    def _call_plugins(
        self,
        db: Connection,
        run: Run,
        visits: Sequence[Visit],
        standings: Mapping[int, str],
        offsets: Mapping[int, WarcOffset],
    ) -> list[int]:
        batch = Commit(
            db, run, self._settings, self._scope, self._order, self._plugin_state, visits, standings, offsets
        )
        self._hook.commit(batch=batch)
        return batch.seen

    def _learn_patterns(self, db: Connection, visits: Sequence[Visit], standings: Mapping[int, str]) -> None:
        for visit, payoff in payoffs.record(db, visits, standings, has_topic=self._settings.has_topic):
            if self._patterns and self._patterns.learn(
                visit.candidate.host, [(visit.candidate.lead, payoff)]
            ):
                self._demoted.add(visit.candidate.host)

    def _is_final(self, outlink: Outlink) -> bool:
        """Whether no later link can change what becomes of this URL."""
        if outlink.refusal:
            return self._scope.is_final(outlink)
        return not (self._sums_evidence or outlink.lead.is_suspect or self._settings.max_depth is not None)

    def _study(self, db: Connection) -> None:
        marks, self._label_marks = self._label_marks, learning.label_marks(db)
        if marks != self._label_marks and self._order.forget():
            self._lessons = max(self._lessons - LESSONS_RECALLED, 0)
        for seq, lesson in learning.lessons_after(db, self._lessons, with_targets=self._order.reads_graph):
            self._order.learn(lesson)
            self._lessons = seq

    def _plan(self, db: Connection, worker: int, batch: Batch, assignment: Assignment) -> None:
        run = assignment.run
        assignment.lessons = self._lessons
        assignment.owned, assignment.surplus = leases.lease(db, worker, self._region, self._settings.regions)
        for owned in assignment.owned:
            if self._patterns and owned.requests and owned.name not in self._patterns:
                self._patterns.learn(owned.name, payoffs.recall(db, owned.name))
        found = queue.heads(db, self._head_sizes(batch, assignment), run.lane, self._order)
        ids = [lead.id for head in found.values() for lead, _ in head]
        copies = history.held(db, ids) if run.lane is not Lane.CRAWL else {}
        for host, head in found.items():
            assignment.heads[host] = [
                Candidate(lead, host, score, copies.get(lead.id)) for lead, score in head
            ]
        has_work = any(host.priority is not None for host in assignment.owned) or batch.stock
        assignment.granted = runs.grant(db, run, worker, batch.requests_wanted if has_work else 0)
        if self._is_narrow and self._database.is_shared:
            assignment.best_elsewhere = leases.best_elsewhere(db, worker)
        self._latest_version = learning.edition(db).version
        if self._latest_version != self._model_version:
            assignment.model = learning.arrays(db)

    def _head_sizes(self, batch: Batch, assignment: Assignment) -> dict[str, int]:
        """How many waiting URLs to read for each host whose head is running low or may be out of date."""
        least, most = _HEAD_SIZES
        size = (
            _NARROW_HEAD
            if self._is_narrow
            else min(max(_HEADS_IN_MEMORY // (len(assignment.owned) or 1), least), most)
        )
        visited = {lease.host for lease, _ in batch.visits}
        sizes = {}
        for host in assignment.owned:
            in_head, out, best_score = batch.stock.get(host.name, Stock())
            is_outdated = host.name in self._demoted or (host.priority or 0) > best_score + 1
            has_news = host.is_stirred or host.name in visited
            is_due = (has_news and (self._is_narrow or is_outdated or in_head < size / 2)) or not (
                in_head or out
            )
            if is_due and host.name not in assignment.surplus:
                sizes[host.name] = size + out
        self._demoted.clear()
        return sizes


def _places(batch: Batch, places: Sequence[WarcOffset]) -> dict[int, WarcOffset]:
    """Where each visit's own answer lies."""
    found, at = {}, 0
    for _, visit in batch.visits:
        if visit.packs:
            found[visit.candidate.lead.id] = places[at]
        at += len(visit.packs)
    return found
