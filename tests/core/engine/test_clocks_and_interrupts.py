"""A clock that is set back stalls nothing, and Ctrl-C is never lost."""

import signal
import time
import weakref

import pytest

from scenthound import Collection
from scenthound.core import clock
from tests.crawling import page, paths, tree_site
from tests.refreshing import DAY_S, crawled


@pytest.fixture
def set_clock(monkeypatch):
    """Shift the system's clock. With `restart`, it is as if a new process began under the shifted one."""
    real = time.time
    monkeypatch.setattr(clock, "_offset_s", clock._offset_s)

    def shift(seconds, *, restart=False):
        monkeypatch.setattr(time, "time", lambda: real() + seconds)
        if restart:
            clock._offset_s = time.time() - time.monotonic()

    return shift


def test_a_clock_that_was_a_year_ahead_hides_no_page_and_stalls_no_host(serve, tmp_path, set_clock):
    site = serve(tree_site(3))
    pages = crawled(tmp_path, site, requests_a_day=3)
    set_clock(365 * DAY_S, restart=True)
    assert pages.refresh(all=True).checked == 3
    set_clock(0, restart=True)
    site.routes["/1"] = page(1, says="Edited.")
    site.log.clear()

    done = pages.refresh(all=True, max_time=20)

    assert (done.checked, done.changed, done.requests) == (3, 1, 3)
    assert site.log[0].target == "/robots.txt"


def test_a_clock_that_steps_back_during_a_crawl_or_before_the_next_does_not_stall_it(
    serve, tmp_path, set_clock
):
    site = serve(routes := tree_site(8))
    site.routes["/1"] = lambda _: set_clock(-3600) or routes["/1"]
    pages = Collection.create(tmp_path / "c", [site.url()], processes=0, delay=0.02, max_time=20)
    assert pages.crawl(max_pages=5).stop == "max_pages"

    set_clock(-7200, restart=True)
    pages.crawl(max_pages=20)
    assert len(paths(pages)) == 8


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_inside_a_weakref_callback_ends_a_watch(serve, tmp_path):
    class Garbage:
        pass

    def interrupt(done):
        rounds.append(done)
        assert len(rounds) < 3, "the watch ran on"
        weakref.finalize(Garbage(), signal.raise_signal, signal.SIGINT)

    pages, rounds = crawled(tmp_path, serve(tree_site(1))), []
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            pages.refresh(watch=True, interval=0.1, on_round=interrupt)
        assert len(rounds) == 1 and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert pages.refresh(all=True).checked == 1
