"""Is one crawler that is focused, incremental, hidden-web and distributed better than four?

usage: python benchmarks/experiment.py run RESULTS.jsonl [options]   add the trials that the file lacks
       python benchmarks/experiment.py report RESULTS.jsonl [--plot FILE]

It serves its own web and starts its own PostgreSQL. The web's log and its truth are the only judges.
"""

import argparse
import json
import multiprocessing
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from experiment_report import report
from experiment_web import TOPICS, Hit, Web, described, served

from scenthound import Collection
from scenthound.core.focus.order import Order
from scenthound.core.visits import Lead
from scenthound.plugins.cluster.member import ClusterMember

sys.path.append(str(Path(__file__).parent.parent))
from tests.postgres import Server
from tests.refreshing import DAY_S, let_pass

WEEKS = 8


@dataclass(frozen=True)
class Crawler:
    is_focused: bool = False
    refreshes: bool = False
    sends_forms: bool = False
    workers: int = 1
    shares_budget: bool = False  # or else due revisits come first, and the crawl has what they leave


class FormsFirst(Order):
    """The order of a crawler that only seeks forms: links that look like the way to one, then by depth."""

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        return [lead.evidence.promise - lead.depth / 100 for lead in leads]


ALONE = {
    "focused": Crawler(is_focused=True),
    "incremental": Crawler(refreshes=True),
    "hidden-web": Crawler(sends_forms=True),
    "broad": Crawler(workers=2),
}
COMBINED = Crawler(is_focused=True, refreshes=True, sends_forms=True, workers=2, shares_budget=True)
ARMS = {
    "combined": [COMBINED],
    **{name: [crawler] for name, crawler in ALONE.items()},
    "side by side": list(ALONE.values()),
    "combined, revisits first": [replace(COMBINED, shares_budget=False)],
    "combined, no revisits": [replace(COMBINED, refreshes=False)],
}


def create(crawler: Crawler, folder: Path, web: Web, topic: str, server: Server) -> None:
    settings = {"scope": "any", "allow_private": True, "delay": 0, "processes": 0}
    if crawler.is_focused:
        settings["topic"] = described(topic)
    if crawler.workers > 1:
        settings["database"] = server.new_database()
    Collection.create(folder, web.seeds(topic), forms=crawler.sends_forms, **settings).close()


@contextmanager
def joined(collection: Collection, workers: int) -> Iterator[None]:
    """More workers beside the one that directs, as `scenthound worker` starts them."""
    members = [ClusterMember(collection.settings.database) for _ in range(workers - 1)]
    threads = [threading.Thread(target=each.serve, kwargs={"once": False}) for each in members]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        for member, thread in zip(members, threads, strict=True):
            member.leave.set()
            thread.join()
            member.database.close()


def work_a_week(crawler: Crawler, folder: Path, budget: int, crawled: int) -> tuple[int, float]:
    """Spend a budget: on a refresh first, and the rest on crawling. Returns that rest, and the time."""
    with Collection(folder) as collection, joined(collection, crawler.workers):
        let_pass(collection, 7 * DAY_S)
        began = time.monotonic()
        if crawler.refreshes and crawled:
            budget -= collection.refresh(max_pages=budget, grow=crawler.shares_budget).requests
        if budget:
            order = FormsFirst() if crawler.sends_forms and not crawler.is_focused else None
            collection.crawl(max_pages=crawled + budget, order=order)
        return budget, time.monotonic() - began


def holdings(folders: Sequence[Path], web: Web, topic: str) -> dict[str, int]:
    """A page counts if any of the collections holds its present edition."""
    held, fresh = set(), set()
    for folder in folders:
        with Collection(folder) as collection:
            for copy in collection.pages(all=True):
                if (page := web.pages.get(copy.url)) and page.topic == topic:
                    held.add(copy.url)
                    if page.validators in copy.text and not page.is_gone:
                        fresh.add(copy.url)
    return {
        "there": sum(page.topic == topic and not page.is_gone for page in web.pages.values()),
        "fresh": len(fresh),
        "stale": len(held - fresh),
        "records": sum(web.pages[url].is_record for url in fresh),
    }


def spending(log: Sequence[Hit], topic: str) -> dict[str, int]:
    return {
        "requests": len(log),
        "wasted": sum(hit.topic != topic for hit in set(log)),
        "repeated": len(log) - len(set(log)),
        "hosts": len({hit.url.split("/")[2] for hit in log}),
    }


def trial(arm: str, topic: str, seed: int, budget: int, server: Server, pool: Executor) -> dict[str, object]:
    crawlers, weeks, seconds = ARMS[arm], [], 0.0
    with served(seed) as web, tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(crawlers))]
        for crawler, folder in zip(crawlers, folders, strict=True):
            create(crawler, folder, web, topic, server)
        crawled, shares = [0] * len(crawlers), [budget // len(crawlers)] * len(crawlers)
        for week in range(WEEKS):
            if week:
                web.pass_a_week()
            spent, took_s = zip(*pool.map(work_a_week, crawlers, folders, shares, crawled), strict=True)
            crawled = [before + more for before, more in zip(crawled, spent, strict=True)]
            seconds += max(took_s)
            weeks.append(holdings(folders, web, topic))
    return {"weeks": weeks, "seconds": round(seconds, 1), **spending(web.log, topic)}


def run(options: argparse.Namespace) -> None:
    options.results.touch()
    done = [json.loads(line)["trial"] for line in options.results.read_text().splitlines()]
    pool = ProcessPoolExecutor(len(ALONE), multiprocessing.get_context("spawn"))
    with closing(Server()) as server, pool:
        for seed, budget, arm in product(options.seeds, options.budgets, options.arms):
            topic = list(TOPICS)[seed % len(TOPICS)]
            if (which := {"arm": arm, "topic": topic, "seed": seed, "budget": budget}) not in done:
                outcome = trial(arm, topic, seed, budget, server, pool)
                with options.results.open("a") as file:
                    print(json.dumps({"trial": which, **outcome}), file=file)
                print(*which.values(), outcome.pop("weeks")[-1], outcome, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["run", "report"])
    parser.add_argument("results", type=Path)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS), metavar="ARM")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(4), help="each a web and a topic")
    parser.add_argument("--budgets", nargs="+", type=int, default=[60, 200], help="requests a week")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that PostgreSQL is stopped too
    if options.command == "run":
        run(options)
    else:
        report(options.results, options.plot)


if __name__ == "__main__":
    main()
