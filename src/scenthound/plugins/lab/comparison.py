"""Several crawl orders on one recording, topic and budget."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean, stdev
from typing import NamedTuple

from scenthound.core.focus.order import Order
from scenthound.core.visits import Lead, Lesson, State
from scenthound.plugins.lab.replay.recording import Recording
from scenthound.plugins.lab.replay.simulation import simulate
from scenthound.plugins.lab.survey import Survey
from scenthound.settings import Settings


@dataclass(frozen=True, slots=True)
class Result:
    """An order's means over the seed sets. A spread is their standard deviation."""

    order: str
    harvest: float  # the share of requests that brought a wanted page not seen before
    harvest_spread: float
    recall: float  # the share of the reachable wanted pages that were fetched
    recall_spread: float
    rank: float  # the fetched pages' share of the PageRank that is personalised to the seeds
    rank_spread: float
    requests: float
    cpu_ms: float  # spent in the order, for each request
    lacked: float  # URLs that it chose and the recording lacks; they cost no request


@dataclass(frozen=True, slots=True)
class Comparison:
    results: list[Result]  # the highest recall first
    curves: dict[str, list[float]]  # for each order, the mean recall after each request
    is_judged_by_labels: bool  # or else by the built-in model, which favours the orders that use it
    budget: int
    seed_sets: list[tuple[str, ...]]
    pages: int  # that the seeds lead to
    wanted: int  # of those
    wanted_lacked: int  # labelled as wanted, and not in the recording
    wanted_unreachable: int  # in it, but no link leads there


class _Trial(NamedTuple):
    harvest: float
    recall: float
    rank: float
    requests: int
    cpu_ms: float
    lacked: int
    curve: list[float]


class _Metered(Order):
    """Counts the processor time of another order."""

    def __init__(self, order: Order) -> None:
        self._order, self.seconds = order, 0.0
        self.reads_links, self.reads_graph, self.explores = (
            order.reads_links,
            order.reads_graph,
            order.explores,
        )

    def learn(self, lesson: Lesson) -> None:
        began = time.process_time()
        self._order.learn(lesson)
        self.seconds += time.process_time() - began
        self.revision, self.is_satisfied = self._order.revision, self._order.is_satisfied

    def scores(self, leads: Sequence[Lead]) -> Sequence[float]:
        began = time.process_time()
        scores = self._order.scores(leads)
        self.seconds += time.process_time() - began
        return scores


def drawn_seeds(survey: Survey, *, sets: int, size: int) -> list[tuple[str, ...]]:
    """Return seed sets of wanted pages that have links, the same at every call."""
    draw = random.Random(0)
    linking = survey.wanted.intersection(survey.graph.ids[survey.graph.sources].tolist())
    urls = sorted(survey.urls[page] for page in linking or survey.wanted)
    return [tuple(draw.sample(urls, min(size, len(urls)))) for _ in range(sets)]


def run(
    recording: Recording,
    survey: Survey,
    settings: Settings,
    orders: Mapping[str, Callable[[], Order]],
    seed_sets: list[tuple[str, ...]],
    on_progress: Callable[[str], object] | None = None,
) -> Comparison:
    budget = settings.max_pages or min(2 * len(survey.wanted), max(len(survey.graph.ids) // 2, 1))
    results, curves = [], {}
    for name, new_order in orders.items():
        if on_progress:
            on_progress(name)
        trials = [
            _trial(recording, survey, settings.changed({"seeds": seeds}), new_order(), budget)
            for seeds in seed_sets
        ]
        harvests, recalls, ranks, requests, costs, lacked, own_curves = zip(*trials, strict=True)
        shares = (each for values in (harvests, recalls, ranks) for each in _mean_and_spread(values))
        rest = (round(fmean(values), 2) for values in (requests, costs, lacked))
        results.append(Result(name, *shares, *rest))
        curves[name] = [
            fmean(curve[min(at, len(curve) - 1)] for curve in own_curves) for at in range(max(requests) + 1)
        ]
    return Comparison(
        results=sorted(results, key=lambda result: -result.recall),
        curves=curves,
        is_judged_by_labels=survey.has_labels,
        budget=budget,
        seed_sets=seed_sets,
        pages=survey.graph.size,
        wanted=len(survey.wanted),
        wanted_lacked=survey.wanted_lacked,
        wanted_unreachable=survey.wanted_unreachable,
    )


def _trial(recording: Recording, survey: Survey, settings: Settings, order: Order, budget: int) -> _Trial:
    metered = _Metered(order)
    replay = simulate(recording, settings, metered, budget)
    fetched: set[int] = set()
    gains = []
    for step, page in zip(replay.steps, survey.pages_at(step.url for step in replay.steps), strict=True):
        is_new = step.outcome is State.FETCHED and page not in fetched
        gains.append(is_new and page in survey.wanted)
        if is_new:
            fetched.add(page)
    requests = len(replay.steps)
    return _Trial(
        harvest=sum(gains) / max(requests, 1),
        recall=sum(gains) / len(survey.wanted),
        rank=survey.rank_of(fetched, settings.seeds),
        requests=requests,
        cpu_ms=1000 * metered.seconds / max(requests, 1),
        lacked=len(replay.lacked),
        curve=[found / len(survey.wanted) for found in accumulate(gains, initial=0)],
    )


def _mean_and_spread(values: Sequence[float]) -> tuple[float, float]:
    return round(fmean(values), 3), round(stdev(values), 3) if values[1:] else 0.0
