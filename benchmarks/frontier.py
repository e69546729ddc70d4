"""Choosing and committing on a large frontier against a small one, with the real ledger and no network.

usage: python benchmarks/frontier.py [URLS ...]    (there is a host for each 100 URLs)
"""

import itertools
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from scenthound import Collection
from scenthound.core.engine import startup
from scenthound.core.engine.batches import Backlog, Batch
from scenthound.core.engine.committer import Committer
from scenthound.core.engine.policy import SchedulingPolicy
from scenthound.core.focus.strategies import order_for
from scenthound.core.folder import Folder
from scenthound.core.frontier import leases, queue, runs
from scenthound.core.urls import id_of
from scenthound.core.visits import Evidence, Lane, Lead, Lease, Outlink, State, UrlResult, Visit

PER_HOST, BATCH, ROUNDS, NEW_LINKS = 100, 200, 50, 10
_numbers, _random = itertools.count(), random.Random(0)


def link_to(host: str) -> Outlink:
    url, reward = f"https://{host}/articles/{next(_numbers)}/a-page-about-something", _random.random()
    return Outlink(
        Lead(id_of(url), url, 1, None, "an anchor of a few words", Evidence(1, reward, reward / 9))
    )


def visits_a_second(path: Path, urls: int) -> float:
    hosts = [f"www.site{number}.example" for number in range(urls // PER_HOST)]
    Collection.create(path, [hosts[0]], topic="birds", scope="any")
    folder = Folder(path)
    settings, database = folder.settings(), folder.database
    order = order_for(settings)
    startup.prepare(folder, settings)
    startup.open_crawl(folder, settings, order)
    for start in range(0, len(hosts), 200):
        with database.write() as db:
            links = [link_to(host) for host in hosts[start : start + 200] for _ in range(PER_HOST)]
            queue.add(db, links, Lane.CRAWL, order)
    with database.write() as db:
        worker, run = leases.join(db, "benchmark", None, 3600), runs.latest(db)
    committer = Committer(database, folder.archive.writer("run"), settings, order, SchedulingPolicy())

    heads, visits, surplus = {}, [], ()
    for number in range(ROUNDS + 1):
        releases = [leases.HostRelease(host, 0) for host in surplus if heads.pop(host, None) is not None]
        backlogs = {
            host: Backlog(len(head), 0, head[0].score if head else 0.0) for host, head in heads.items()
        }
        assignment = committer.commit_batch(
            worker, run, Batch(number + 1, visits, {}, {}, releases, backlogs, BATCH)
        )
        heads |= {
            host.name: assignment.heads.get(host.name, heads.get(host.name, [])) for host in assignment.hosts
        }
        surplus = assignment.surplus
        ready = [host for host in assignment.hosts if heads[host.name] and host.name not in surplus]
        visits = []
        for host in _random.sample(ready, BATCH):
            links = (
                *(link_to(host.name) for _ in range(NEW_LINKS - 2)),
                *map(link_to, _random.sample(hosts, 2)),
            )
            visit = Visit(heads[host.name].pop(0), UrlResult(State.FETCHED), requests=1, outlinks=links)
            visits.append((Lease(host.name, host.epoch), visit))
        if not number:
            began = time.perf_counter()  # the first round fills every head
    return ROUNDS * BATCH / (time.perf_counter() - began)


def main() -> None:
    for urls in [int(size) for size in sys.argv[1:]] or [100_000, 10_000_000]:
        with tempfile.TemporaryDirectory() as scratch:
            rate = visits_a_second(Path(scratch, "frontier"), urls)
            on_disk = Path(scratch, "frontier", "state.db").stat().st_size / urls
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{urls:10,} URLs: {rate:5.0f} visits a second, {peak_mb:.0f} MB, {on_disk:.0f} bytes a URL",
            flush=True,
        )


if __name__ == "__main__":
    main()
