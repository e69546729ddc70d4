import asyncio
import time
from dataclasses import asdict

import pytest

from scenthound import Subscription
from scenthound.core.frontier import runs
from tests.crawling import page
from tests.loopback import Reply


@pytest.fixture
def site(serve):
    routes = {f"/{number}": page(number) for number in range(29)}
    return serve(routes | {"/": page("home", *routes)})


def urls(pages):
    return sorted(each.url for each in pages)


def test_a_slow_loop_holds_the_crawl_back_and_the_next_call_gives_the_rest(site, collect, monkeypatch):
    monkeypatch.setattr(runs, "MAX_UNCONSUMED", 5)
    birds = collect(site.url())
    for first in birds.stream():  # noqa: B007
        time.sleep(1)
        break
    assert 1 < len(site.requested) <= 6
    assert birds.status().stop == "asked"
    monkeypatch.undo()
    assert urls([first, *birds.stream()]) == urls(birds.pages())
    assert sorted(site.requested) == sorted(site.routes)


def test_an_exception_in_the_callback_stops_the_run_and_costs_no_page(site, collect, either_database):
    birds, given = collect(site.url(), database=either_database), []

    def fail_at_the_third(each):
        if len(given) == 2:
            raise ZeroDivisionError
        given.append(each)

    with pytest.raises(ZeroDivisionError) as raised:
        birds.crawl(on_page=fail_at_the_third)
    assert raised.traceback[-1].name == "fail_at_the_third"
    assert not birds.status().is_running
    birds.crawl(on_page=given.append)
    assert urls(given) == sorted(map(site.url, site.routes))


def test_an_async_loop_can_be_left_and_begun_again_at_once(site, collect):
    birds = collect(site.url())

    async def twice():
        async for first in birds.astream():  # noqa: B007
            break
        return [first, *[each async for each in birds.astream()]]

    assert urls(asyncio.run(twice())) == sorted(map(site.url, site.routes))


def test_a_refresh_gives_the_changed_pages_and_a_subscriber_sees_each_change(site, collect):
    birds, given = collect(site.url()), []
    birds.crawl()
    mine = Subscription(birds._folder, "mine")
    with pytest.raises(ZeroDivisionError):
        for _ in mine.batches(7):
            raise ZeroDivisionError
    assert urls(each.page for batch in mine.batches(7) for each in batch) == urls(birds.pages())

    site.routes["/3"] = page(3, says="The terns are back.")
    birds.refresh(all=True, on_page=given.append)
    assert urls(given) == [site.url("/3")]
    birds.forget([site.url("/3")])
    assert [tuple(each) for batch in mine.batches() for each in batch] == [(given[0].id, None)]


def test_a_page_reads_its_content_from_the_archive(serve, collect):
    markup = (
        '<title>Terns</title><main><h1 id="top">Terns</h1><p>They <b>dive</b> for <a href="/fish">fish</a>.'
    )
    site = serve({"/": Reply(markup, headers={"X-Colony": "Farne"})})
    [tern] = collect(site.url()).stream()
    assert tern.markdown == f"# Terns\n\nThey **dive** for [fish]({site.url('/fish')})."
    assert (tern.html, tern.headers["x-colony"], tern.links) == (markup, "Farne", (site.url("/fish"),))
    assert [(each.text, each.anchor) for each in tern.chunks()] == [("# Terns\n\nThey dive for fish.", "top")]
    assert asdict(tern).keys().isdisjoint({"markdown", "html", "headers", "links", "_content"})
