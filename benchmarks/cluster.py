"""What more workers gain, and what the database costs. It starts its own PostgreSQL. Linux only.

usage: python benchmarks/cluster.py latency             four workers against one, on slow hosts
       python benchmarks/cluster.py commits [SEED...]   the writers' turn and the disk, for each page
       python benchmarks/cluster.py same SEED...        two workers on Ray against one process
       python benchmarks/cluster.py recall              two workers against one, on a topic and a budget

Give only seeds that you host: they are crawled with no delay.
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from experiment_web import TOPICS, described, served
from generated import WORDS, web
from measuring import measure, scenthound
from sqlalchemy import Connection, Engine, event

from scenthound import Collection
from scenthound.core.storage.database import Database

sys.path.append(str(Path(__file__).parent.parent))
from tests.postgres import Server

HOSTS, PAGES, LATENCY_S, CONCURRENCY = 32, 22, 1.0, 4


def latency(server: Server, scratch: Path) -> None:
    rates = {}
    for count in (1, 4):
        with web(HOSTS, PAGES, LATENCY_S) as (seeds, log):
            execute = ("--database", server.new_database(), "--cluster", "local", "--workers", count)
            flags = ("--delay", 0, "--concurrency", CONCURRENCY, "--processes", 0)
            subprocess.run(scenthound("crawl", scratch / str(count), *seeds, *execute, *flags), check=True)
        began = sorted(at for times in log.values() for at in times)
        rates[count] = len(began) / (began[-1] + LATENCY_S - began[0])
        print(f"{count} workers: {len(began)} requests, {rates[count]:.1f} a second in the server's log")
    print(f"four are {rates[4] / rates[1]:.2f} times as fast as one")


@contextmanager
def turns() -> Iterator[Counter[str]]:
    """Add up what happens while this process has the writers' turn."""
    spent, write = Counter[str](), Database.write

    def clocks(db: Connection) -> Counter[str]:
        backend = Path(f"/proc/{db.connection.driver_connection.info.backend_pid}/schedstat")
        server_s = int(backend.read_text().split()[0]) / 1e9
        statements = db.info.get("statements", 0)
        return Counter(
            wall=time.monotonic(), worker=time.thread_time(), server=server_s, statements=statements
        )

    @contextmanager
    def timed(database: Database, *, in_turn: bool = True) -> Iterator[Connection]:
        with write(database, in_turn=in_turn) as db:
            before = clocks(db)
            yield db
            db.commit()
            spent.update(clocks(db) - before + Counter(turns=1) if in_turn else {})

    @event.listens_for(Engine, "before_cursor_execute")
    def count(db: Connection, *_: object) -> None:
        db.info["statements"] = db.info.get("statements", 0) + 1

    with patch.object(Database, "write", timed):
        yield spent


def commits(server: Server, scratch: Path, *seeds: str) -> None:
    with ExitStack() as stack, turns() as spent:
        seeds = seeds or stack.enter_context(web(1000, 10))[0]
        crawls = {
            "a slow crawl": (seeds[:1], {"delay": 0.3, "max_pages": 50}),
            "full batches": (seeds, {"delay": 0, "per_host": 4}),
        }
        for name, (starts, pace) in crawls.items():
            spent.clear()
            folder, address = scratch / name, server.new_database()
            with Collection.create(folder, starts, database=address, allow_private=True) as collection:
                pages = collection.crawl(topic=" ".join(WORDS[:5]), **pace).requests
            print(f"{name}: {pages} pages in {spent['turns']} turns")
            for unit, count in (("page", pages), ("turn", spent["turns"])):
                times = (f"{kind} {spent[kind] / count * 1000:.1f}" for kind in ("wall", "worker", "server"))
                print(f"  a {unit}: {spent['statements'] / count:.1f} statements; ms: {', '.join(times)}")
    _print_sizes(folder, address, pages)


def _print_sizes(folder: Path, address: str, pages: int) -> None:
    with closing(Database(address)) as database, database.read() as db:
        urls = db.exec_driver_sql("SELECT count(*) FROM urls").scalar_one()
        query = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
        sizes = dict(db.exec_driver_sql(query).all())
    print(f"urls: {urls / pages:.1f} a page, of {sizes.pop('urls') / urls:.0f} bytes")
    print(f"other tables: {sum(sizes.values()) / pages:.0f} bytes a page")
    for part in ("archive", "index"):
        size = sum(file.stat().st_size for file in (folder / part).iterdir())
        print(f"{part}: {size / pages:.0f} bytes a page")


def same(server: Server, scratch: Path, *seeds: str) -> None:
    crews = {"one": (), "two": ("--database", server.new_database(), "--cluster", "local", "--workers", 2)}
    found = {}
    for name, execute in crews.items():
        cost = measure(scenthound("crawl", scratch / name, *seeds, *execute, "--delay", 0, "--allow-private"))
        with Collection(scratch / name) as collection:
            found[name] = {page.url for page in collection.pages(all=True)}
        print(f"{name}: {len(found[name])} URLs {cost}")
    differing = sorted(found["one"] ^ found["two"])
    print(f"{len(differing)} differ", *differing[:20], sep="\n")
    sys.exit(bool(differing))


def recall(server: Server, scratch: Path) -> None:
    shares = {
        count: [_recall(server, scratch, seed, count) for seed in range(len(TOPICS))] for count in (1, 2)
    }
    for count, found in shares.items():
        print(f"{count} workers: mean {mean(found):.3f} of", *(f"{share:.2f}" for share in found))


def _recall(server: Server, scratch: Path, seed: int, workers: int) -> float:
    """The share found of a topic's linked pages, with as many requests as there are such pages."""
    topic, address = list(TOPICS)[seed], server.new_database()
    with served(seed) as site, ExitStack() as execute:
        wanted = {url for url, page in site.pages.items() if page.topic == topic and not page.is_record}
        settings = {
            "topic": described(topic),
            "scope": "any",
            "allow_private": True,
            "max_pages": len(wanted),
        }
        folder = scratch / f"{topic}{workers}"
        with Collection.create(folder, site.seeds(topic), database=address, **settings) as collection:
            for _ in range(workers - 1):
                command = scenthound("worker", "--database", address, "--once")
                worker = execute.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE))
                worker.stderr.readline()  # it says that it is waiting
            collection.crawl(delay=0, processes=0)
    return len(wanted & {hit.url for hit in site.log}) / len(wanted)


def main() -> None:
    benchmarks = {each.__name__: each for each in (latency, commits, same, recall)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    with closing(Server(durable=True)) as server, tempfile.TemporaryDirectory() as scratch:
        benchmarks[sys.argv[1]](server, Path(scratch), *sys.argv[2:])


if __name__ == "__main__":
    main()
