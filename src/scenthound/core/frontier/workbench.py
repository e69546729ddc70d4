"""Which request comes next, among the hosts that a worker has leased.

The workbench holds a short head of each host's queue. A candidate is *out* from the moment it is
chosen until its visit is committed, and a head never holds one that is out, so nothing is chosen
twice although the database lists it as waiting all that time.

Under a page budget, filling every free slot would spend the budget on whichever hosts happen to be
ready. So a host must reach a bar, set by the best link of any host that will be ready soon.
"""

import heapq
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from scenthound.core.frontier.politeness import MAX_ISOLATED_ERRORS, RateLimiter
from scenthound.core.visits import Candidate, Lease

MAX_OUT = 128  # for each host, and so the most requests that a kill can make it answer twice
BAR = 0.7  # of the best waiting score
_WORD = re.compile(r"[a-zA-Z]+")
_FIRST_OUT, _REQUESTS_PER_OUT = 4, 32
_MOST_PROMISE = 0.9  # so that exploration never quite ends
_SOON_S = 3.0  # a host that rests longer than this, beyond the usual delay, does not set the bar


@dataclass(slots=True)
class HostQueue:
    lease: Lease
    requests: int
    pages: int
    head: list[Candidate] = field(default_factory=list)  # the best is last
    again: list[Candidate] = field(default_factory=list)  # out, and due for another try
    out: set[int] = field(default_factory=set)
    visiting: int = 0
    awaiting_retry: int = 0
    chosen_at: float = 0.0
    is_resting: bool = False
    is_surplus: bool = False
    starts_slowly: bool = False

    @property
    def has_work(self) -> bool:
        return bool(self.head or self.again)

    @property
    def is_full(self) -> bool:
        most = (
            min(_FIRST_OUT + self.requests // _REQUESTS_PER_OUT, MAX_OUT) if self.starts_slowly else MAX_OUT
        )
        return len(self.out) - self.awaiting_retry >= most


class Workbench:
    def __init__(
        self,
        pace: RateLimiter,
        *,
        explore: float | None,
        delay_s: float,
        max_per_host: int | None,
        starts_slowly: bool = False,
    ) -> None:
        """`explore` is the most that little-tried hosts get of the requests. None fills every slot.

        With `starts_slowly`, a young host has few candidates out, so that its next ones are chosen with
        what those have taught.
        """
        self._starts_slowly = starts_slowly
        self.benches: dict[str, HostQueue] = {}
        self.best_elsewhere = -math.inf  # the best score that other workers have waiting
        self._pace, self._explore, self._soon_s = pace, explore, delay_s + _SOON_S
        self._max_per_host = math.inf if max_per_host is None else max_per_host
        self._ready: dict[str, HostQueue] = {}
        self._offers: dict[str, float] = {}  # the priority of each host that has work
        self._resting: list[tuple[float, str]] = []
        self._retries: list[tuple[float, int, int, Candidate]] = []
        self._exploration_owed = 0.0

    def add(self, lease: Lease, *, requests: int, pages: int) -> None:
        self.benches[lease.host] = HostQueue(lease, requests, pages, starts_slowly=self._starts_slowly)

    def drop(self, host: str) -> None:
        self.benches.pop(host, None)
        self._offers.pop(host, None)
        self._ready.pop(host, None)

    def load(self, host: str, best_first: Iterable[Candidate]) -> None:
        if bench := self.benches.get(host):
            bench.head = [each for each in best_first if each.lead.id not in bench.out][::-1]
            self._file(bench)

    def choose(self, now: float, most: int) -> list[tuple[Lease, Candidate]]:
        self._wake(now)
        chosen: list[tuple[Lease, Candidate]] = []
        while len(chosen) < most and (benches := self._next_benches(now, most - len(chosen))):
            for bench in benches:
                candidate = self._take(bench)
                bench.out.add(candidate.lead.id)
                bench.visiting += 1
                bench.requests += 1
                bench.chosen_at = now
                self._file(bench)
                chosen.append((bench.lease, candidate))
        return chosen

    def _take(self, bench: HostQueue) -> Candidate:
        """The host's best candidate, unless several in a row have failed.

        Then it is the one least like those, which tells a broken or private section from a host in trouble.
        """
        failed = self._pace[bench.lease.host].failed_urls
        if bench.head and len(failed) >= MAX_ISOLATED_ERRORS:
            words = set(_WORD.findall(" ".join(failed)))
            likeness = [len(words.intersection(_WORD.findall(each.lead.url))) for each in bench.head]
            return bench.head.pop(likeness.index(min(likeness)))
        bench.awaiting_retry -= bool(bench.again)
        return (bench.again or bench.head).pop()

    def answered(self, lease: Lease, *, requests: int) -> None:
        """The network's part of a visit is over, after this many requests."""
        if bench := self._bench(lease):
            bench.visiting -= 1
            bench.requests += requests - 1
            self._file(bench)

    def retry(self, lease: Lease, candidate: Candidate, at: float) -> None:
        if bench := self._bench(lease):
            bench.awaiting_retry += 1
            heapq.heappush(self._retries, (at, candidate.lead.id, lease.epoch, candidate))

    def committed(self, lease: Lease, candidate: Candidate, *, is_page: bool) -> None:
        if bench := self._bench(lease):
            bench.out.discard(candidate.lead.id)
            bench.pages += is_page
            self._file(bench)

    def is_spent(self, bench: HostQueue) -> bool:
        return bench.requests >= self._max_per_host

    def is_done_with(self, bench: HostQueue) -> bool:
        """Whether a host can be handed back: it is to get no more requests, and none is uncommitted."""
        is_over = bench.is_surplus or self.is_spent(bench) or self._pace[bench.lease.host].trouble
        return bool(is_over) and len(bench.out) == bench.awaiting_retry

    def next_wake_at(self) -> float:
        return min((queue[0][0] for queue in (self._resting, self._retries) if queue), default=math.inf)

    def _bench(self, lease: Lease) -> HostQueue | None:
        bench = self.benches.get(lease.host)
        return bench if bench and bench.lease == lease else None

    def _file(self, bench: HostQueue) -> None:
        """Count a host as ready if it has work and a free slot. Its pause is looked at on choosing."""
        host = bench.lease.host
        has_work = bench.has_work and not self._pace[host].trouble and not self.is_spent(bench)
        if has_work:
            self._offers[host] = _priority(bench)
        else:
            self._offers.pop(host, None)
        if has_work and not (bench.is_resting or bench.is_full) and bench.visiting < self._pace.slots(host):
            self._ready[host] = bench
        else:
            self._ready.pop(host, None)

    def _wake(self, now: float) -> None:
        while self._retries and self._retries[0][0] <= now:
            _, _, epoch, candidate = heapq.heappop(self._retries)
            if bench := self._bench(Lease(candidate.host, epoch)):
                bench.again.append(candidate)
                self._file(bench)
        while self._resting and self._resting[0][0] <= now:
            if bench := self.benches.get(heapq.heappop(self._resting)[1]):
                bench.is_resting = False
                self._file(bench)

    def _next_benches(self, now: float, most: int) -> list[HostQueue]:
        while self._explore is None and self._ready:
            best = heapq.nlargest(most, self._ready, key=self._offers.__getitem__)
            if benches := self._rested(best, now):
                return benches
        if self._explore is None or not self._rested(list(self._ready), now):
            return []
        promise = self._best_offer(now)
        # The less the best link promises, the less there is to lose by looking elsewhere.
        share = self._explore * (1 - min(max(promise, 0), _MOST_PROMISE))
        if self._exploration_owed >= 1 and (scouted := self._least_tried()):
            self._exploration_owed += share - 1
            return [scouted]
        # The best hosts, for as many requests as can go before the next one is owed to exploration.
        if share and self._exploration_owed < 1:
            most = min(most, math.ceil((1 - self._exploration_owed) / share))
        bar = BAR * min(promise, 1) if promise > 0 else -math.inf
        best = heapq.nlargest(most, self._ready, key=self._offers.__getitem__)
        benches = [self._ready[host] for host in best if self._offers[host] >= bar]
        self._exploration_owed = min(self._exploration_owed + share * len(benches), 2)
        return benches

    def _rested(self, hosts: list[str], now: float) -> list[HostQueue]:
        """Those of these hosts that may be asked now. The others stop counting as ready."""
        for host in hosts:
            if (ready_at := self._pace.ready_at(host)) > now:
                self.benches[host].is_resting = True
                heapq.heappush(self._resting, (ready_at, host))
            self._file(self.benches[host])
        return [self._ready[host] for host in hosts if host in self._ready]

    def _least_tried(self) -> HostQueue | None:
        tried = (bench for bench in self._ready.values() if bench.pages)
        return min(tried, key=lambda bench: (bench.requests, -_priority(bench)), default=None)

    def _best_offer(self, now: float) -> float:
        ranked = sorted(self._offers, key=self._offers.__getitem__, reverse=True)
        best = next((self._offers[host] for host in ranked if self._is_near(host, now)), -math.inf)
        return max(best, self.best_elsewhere)

    def _is_near(self, host: str, now: float) -> bool:
        """Whether a host will soon take a request, so that poorer ones should wait for it."""
        bench, pace = self.benches[host], self._pace[host]
        wait_s = now - bench.chosen_at if bench.visiting else self._pace.ready_at(host) - now
        return not (pace.failures or pace.trouble) and wait_s < self._soon_s


def _priority(bench: HostQueue) -> float:
    return (bench.again or bench.head)[-1].score
