import random
from collections import Counter

import pytest

from scenthound.core.frontier import queue
from scenthound.core.pages.standing import ON, standing_of
from scenthound.core.storage import counters
from scenthound.core.storage.schema import hosts, lessons, pages, runs, urls, versions
from scenthound.core.urls import id_of
from tests.crawling import page

A = "https://a.example/"


@pytest.fixture
def started(crawl):
    crawl = crawl(A)
    hand = crawl.join()
    hand.commit_batch()
    return crawl, hand


def test_a_batch_whose_answer_was_lost_counts_once(started):
    crawl, hand = started
    visit = hand.visit(A, page("a", "/1", "/2"))

    first, second = hand.commit_batch(visit), hand.commit_batch(visit, again=True)

    assert crawl.rows(runs.c.requests) == crawl.rows(hosts.c.requests) == [(1,)]
    assert len(crawl.rows(versions.c.page)) == len(crawl.rows(lessons.c.seq)) == 1
    assert second.heads == first.heads != {}


def test_a_commit_that_fails_leaves_no_trace_and_can_be_made_again(started, monkeypatch):
    crawl, hand = started
    visit = hand.visit(A, page("a", "/1"))
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(queue, "add", lambda *_: 1 / 0)
        hand.commit_batch(visit)
    assert crawl.rows(pages.c.id) == []
    assert crawl.rows(urls.c.state) == [("waiting",)]

    hand.commit_batch(visit, again=True)

    assert crawl.rows(pages.c.id) == [(id_of(A),)]


def test_a_head_has_the_best_first_then_the_earliest_and_no_url_twice(started):
    _, hand = started
    assignment = hand.commit_batch(hand.visit(A, page("a", "/z", "/y", "/z", "/x", "/")))

    assert [each.lead.url for each in assignment.heads["a.example"]] == [f"{A}z", f"{A}y", f"{A}x"]


def test_a_page_with_more_links_than_a_statement_takes_is_recorded(crawl):
    crawl = crawl(A)
    hand = crawl.join()
    hand.commit_batch()
    visits = [
        hand.visit(A if part == 0 else f"{A}{part}", page(part, *(f"/{part}x{n}" for n in range(3600))))
        for part in range(3)
    ]

    hand.commit_batch(*visits)

    assert len(crawl.rows(urls.c.id)) == 1 + 3 * 3600


def test_a_copy_points_at_its_original_across_batches(started):
    crawl, hand = started
    hand.commit_batch(hand.visit(A, page("same", "/copy", "/other")))
    hand.commit_batch(
        hand.visit(f"{A}copy", page("same", "/copy", "/other")), hand.visit(f"{A}other", page("other"))
    )

    assert dict(crawl.rows(pages.c.id, pages.c.duplicate_of)) == {
        id_of(A): None,
        id_of(f"{A}copy"): id_of(A),
        id_of(f"{A}other"): None,
    }


def test_a_nul_from_the_web_does_not_fail_the_batch(started):
    crawl, hand = started
    hand.commit_batch(hand.visit(A, page("a"), headers=[("ETag", '"a\0b"')]))

    ((etag,),) = crawl.rows(pages.c.etag)
    assert etag in ('"a\0b"', '"a\N{REPLACEMENT CHARACTER}b"')


def test_the_running_totals_match_real_counts(started):
    crawl, hand = started
    pick = random.Random(7)
    every = [f"https://{host}.example/{n}" for host in "abc" for n in range(25)] + [f"{A}film.mp4"]
    assignment = hand.commit_batch()
    while any(assignment.heads.values()):
        chosen = [each.lead.url for head in assignment.heads.values() for each in head[:4]]
        keys = [pick.randrange(40) for _ in chosen]  # so some pages are copies
        markups = [page(key, *random.Random(key).sample(every, 12)) for key in keys]
        assignment = hand.commit_batch(*map(hand.visit, chosen, markups))

    stored = crawl.rows(pages)
    real = Counter(map(tuple, crawl.rows(urls.c.state, urls.c.reason)))
    real += Counter(("pages", standing_of(row._mapping)) for row in stored)
    with crawl.database.read() as db:
        kept = {(name, why): n for name, tally in counters.read(db).items() for why, n in tally.items()}
    assert kept == real
    assert real["pages", "duplicate"] > 0 and real["pages", ON] > 20
    originals = Counter(row.host for row in stored if standing_of(row._mapping) == ON)
    assert dict(crawl.rows(hosts.c.name, hosts.c.pages)) == originals
