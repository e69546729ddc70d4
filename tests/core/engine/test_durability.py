"""Whatever ends a crawl, nothing is lost and nothing is recorded twice."""

import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from warcio.archiveiterator import ArchiveIterator

from scenthound import Collection, ScenthoundError
from tests.crawling import command, page, paths, prose, run, tree_site

PAGES = 24

# Runs a real crawl, and dies without a word when a function has returned for the Nth time.
KILLER = """
import os, pkgutil, sys
from scenthound import Collection

folder, owner, name, calls = sys.argv[1:]
owner, left = pkgutil.resolve_name(owner), [int(calls)]
original = getattr(owner, name)

def fatal(*args, **kwargs):
    result = original(*args, **kwargs)
    left[0] -= 1
    return result if left[0] else os._exit(9)

setattr(owner, name, fatal)
Collection(folder).crawl()
"""


def assert_whole(collection, site, *, may_repeat=False):
    assert paths(collection, all=True) == sorted(site.routes)
    assert collection.status().pages == collection.search("").total == len(site.routes)
    archived = Counter()
    for file in (collection.path / "archive").iterdir():
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                record.content_stream().read()
                archived[record.rec_headers["WARC-Target-URI"]] += record.rec_type == "response"
    assert set(+archived) == set(map(site.url, [*site.routes, "/sitemap.xml"]))
    assert max(archived.values()) <= 1 + may_repeat  # a whole record stays, though it was not committed


@pytest.mark.parametrize(
    ("owner", "function", "calls"),
    [
        pytest.param("scenthound.core.engine.parsing:Parser", "parse", 6, id="fetched, not archived"),
        pytest.param(
            "scenthound.core.storage.warc.storage:LocalStorage", "create", 1, id="a new archive file"
        ),
        pytest.param(
            "scenthound.core.storage.warc.storage:LocalStorage", "append", 1, id="archived, not committed"
        ),
        pytest.param("scenthound.core.pages.learning", "record", 2, id="within a commit"),
        pytest.param(
            "scenthound.core.engine.committer:Committer", "commit_batch", 3, id="committed, not indexed"
        ),
        pytest.param("scenthound.plugins.search.index:Index", "reset", 1, id="an empty index"),
        pytest.param("scenthound.plugins.search.index:IndexWriter", "put", 1, id="within an index commit"),
        pytest.param(
            "scenthound.plugins.search.index:IndexWriter", "commit", 1, id="indexed, still in the outbox"
        ),
    ],
)
def test_a_kill_between_any_two_durable_steps_loses_nothing(serve, collect, owner, function, calls):
    site = serve(tree_site(PAGES))
    collection = collect(site.url())

    killed = subprocess.run(
        [sys.executable, "-c", KILLER, collection.path, owner, function, str(calls)], check=False
    )
    assert killed.returncode == 9
    collection.crawl()

    assert_whole(collection, site, may_repeat=True)


def test_half_a_record_at_the_end_of_the_archive_is_cut_away(serve, collect):
    site = serve(tree_site(PAGES))
    collection = collect(site.url())
    collection.crawl(max_pages=5)
    (file,) = (collection.path / "archive").iterdir()
    file.write_bytes(file.read_bytes() + file.read_bytes()[:100])

    collection.crawl(max_pages=None)

    assert_whole(collection, site)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
def test_a_disk_that_fills_up_gets_one_message_and_the_crawl_goes_on_later(serve, collect):
    import resource

    site = serve({path: body + prose(path, 3000) for path, body in tree_site(PAGES).items()})
    collection = collect(site.url())
    collection.crawl(max_pages=2)
    collection.configure(max_pages=None)
    collection.close()

    full = run(
        "crawl", collection.path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2)
    )
    assert (full.returncode, full.stderr.count("Error:"), "Traceback" in full.stderr) == (1, 1, False)
    collection.crawl()

    assert_whole(collection, site, may_repeat=True)


@pytest.fixture
def slow_crawl(serve, collect):
    """A crawl in a process of its own, which has stored a few pages."""
    routes = tree_site(PAGES)
    site = serve({path: lambda _, body=body: time.sleep(site.lag_s) or body for path, body in routes.items()})
    site.lag_s = 0.3
    collection = collect(site.url())
    with subprocess.Popen(command("crawl", collection.path), stderr=subprocess.PIPE, text=True) as process:
        while collection.status().pages < 2:
            time.sleep(0.05)
        yield site, collection, process
        process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
@pytest.mark.parametrize(("presses", "status"), [(1, 0), (2, 130)])
def test_ctrl_c_stops_cleanly_and_a_second_at_once(slow_crawl, presses, status):
    site, collection, process = slow_crawl
    site.lag_s = 2
    time.sleep(0.4)

    process.send_signal(signal.SIGINT)
    while "Stopping" not in process.stderr.readline():
        pass
    if presses == 2:
        process.send_signal(signal.SIGINT)
    said = process.stderr.read()

    assert (process.wait(), "Traceback" in said, "asked to stop" in said) == (status, False, presses == 1)
    site.lag_s = 0
    collection.crawl()
    assert_whole(collection, site)


def test_a_running_crawl_can_be_searched_but_not_joined(slow_crawl):
    _, collection, _ = slow_crawl

    with pytest.raises(ScenthoundError, match="Another crawl is running"):
        collection.crawl(max_pages=1)
    while not collection.search(prose(0, 1)):
        time.sleep(0.05)

    assert collection.status().is_running
    assert collection.settings.max_pages is None


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda index: [file.write_bytes(b"x") for file in index.glob("*.*")]]
)
def test_a_missing_or_damaged_index_is_rebuilt(serve, collect, damage):
    collection = collect(serve(tree_site(3)).url())
    collection.crawl()
    collection.close()

    damage(collection.path / "index")

    assert len(Collection(collection.path).search(prose(2, 1))) == 1


def test_a_newer_format_is_refused_untouched(serve, collect):
    collection = collect(serve({"/": page(0)}).url())
    collection.crawl()
    collection.close()
    with closing(sqlite3.connect(collection.path / "state.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (collection.path / "state.db").read_bytes()

    with pytest.raises(ScenthoundError, match="upgrade scenthound"):
        collection.crawl()

    assert (collection.path / "state.db").read_bytes() == before
