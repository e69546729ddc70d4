"""Politeness, judged from the server's own log."""

import time
from itertools import pairwise

from scenthound.core.engine import visitor
from scenthound.core.frontier import politeness
from tests.crawling import page, paths, tree_site
from tests.loopback import Reply, redirect


def gaps(visits):
    return [later.began - earlier.ended for earlier, later in pairwise(visits)]


def robots(text):
    return {"/robots.txt": Reply(text, type="text/plain")}


def test_the_delay_lies_between_all_requests_to_a_host_and_between_runs(serve, collect):
    site = serve(tree_site(6), forbids_sitemap=True)
    collection = collect(site.url(), delay=0.3)

    collection.crawl(max_pages=3)
    collection.crawl(max_pages=5)

    assert [visit.target for visit in site.log] == ["/robots.txt", "/", "/1", "/2", "/3", "/4"]
    assert min(gaps(site.log)) >= 0.3


def test_crawl_delay_holds_when_our_own_pauses_are_lifted(serve, collect):
    site = serve(tree_site(4) | robots("User-agent: *\nCrawl-delay: 0.3"))

    collect(site.url(), per_host=8).crawl()

    assert len(site.requested) == 4
    assert min(gaps(site.log[1:])) >= 0.3


def test_a_slow_host_earns_a_longer_pause(serve, collect):
    site = serve()
    site.fallback = lambda visit: time.sleep(0.2) or page(visit.target, "/a", "/b")

    collect(site.url(), delay=0.01).crawl()

    assert min(gaps(site.log)) >= 0.4


def test_hosts_on_one_address_share_a_looser_pause(serve, collect):
    sites = [serve({"/": page(number)}) for number in range(3)]

    collect(*(site.url() for site in sites), delay=1).crawl()

    starts = sorted(visit.began for site in sites for visit in site.log)
    assert min(later - earlier for earlier, later in pairwise(starts)) > 0.125


def test_no_more_requests_than_per_host_are_in_flight(serve, collect):
    routes = tree_site(13, fan=12)
    site = serve({path: lambda _, body=body: time.sleep(0.1) or body for path, body in routes.items()})

    collect(site.url(), per_host=3).crawl()

    assert max(sum(other.began <= visit.began < other.ended for other in site.log) for visit in site.log) == 3


def test_retry_after_pauses_the_whole_host(serve, collect):
    answers = [Reply(status=429, headers={"Retry-After": "2"}), page(1)]
    site = serve(tree_site(3) | {"/1": lambda _: answers.pop(0)}, forbids_sitemap=True)
    collection = collect(site.url())

    collection.crawl()

    assert paths(collection) == ["/", "/1", "/2"]
    assert gaps(site.log)[2] >= 2


def test_a_host_that_asks_for_a_long_wait_is_parked_and_left_alone(serve, collect):
    site = serve(tree_site(5) | {"/1": Reply(status=503, headers={"Retry-After": "3600"})})
    collection = collect(site.url())

    collection.crawl()
    status = collection.crawl()

    assert site.requested == ["/", "/1"]
    assert "3600 s" in status.parked[0].parked


def test_robots_txt_is_obeyed_on_every_hop(serve, collect):
    routes = {"/": page(0, "/private", "/hop"), "/hop": redirect("/private/too")}
    site = serve(routes | robots("User-agent: *\nDisallow: /private"))
    collection = collect(site.url())

    collection.crawl()

    assert [path for path in site.requested if "no-such-page" not in path] == ["/", "/hop"]
    assert collection.explain(site.url("/private/too")).verdict == "robots.txt"
    assert collection.explain(site.url("/private/never-linked")).verdict == "robots.txt"


def test_a_host_whose_robots_txt_fails_is_parked_until_the_next_run(serve, collect, monkeypatch):
    monkeypatch.setattr(politeness, "FAILURES_TO_PARK", 2)
    site = serve({"/": page(0), "/robots.txt": Reply(status=500)})
    collection = collect(site.url())

    status = collection.crawl()
    assert site.requested == []
    assert "robots.txt failed (HTTP 500)" in status.advice[0]

    del site.routes["/robots.txt"]
    assert collection.crawl().pages == 1


def test_a_failing_page_is_retried_with_back_off_and_again_in_the_next_run(serve, collect, monkeypatch):
    monkeypatch.setattr(visitor, "MAX_TRIES", 3)
    site = serve({"/": page(0, "/broken", "/gone"), "/broken": Reply(status=500)})
    collection = collect(site.url())

    assert collection.crawl().errors == {"HTTP 500": 1, "HTTP 404": 1}
    first, second = gaps([visit for visit in site.log if visit.target == "/broken"])
    assert (first >= 1, second >= 2) == (True, True)

    site.routes["/broken"] = page(1)
    assert collection.crawl().errors == {"HTTP 404": 1}
    assert site.requested.count("/gone") == 1


def test_the_agent_string_carries_the_contact(serve, collect):
    site = serve({"/": page(0)})

    collect(site.url(), contact="me@example.org").crawl()

    [agent] = {visit.headers["User-Agent"] for visit in site.log}
    assert site.requested == ["/"] and "scenthound" in agent and "me@example.org" in agent
