"""`refresh --grow`: revisits and the crawl's waiting links share one budget."""

import pytest

from scenthound import ScenthoundError
from tests.crawling import page, tree_site
from tests.refreshing import DAY_S, changes_of, crawled, let_pass


def split(site, held):
    """The requests for pages that were held, and the others."""
    revisits = sum(target in held for target in site.requested)
    return revisits, len(site.requested) - revisits


def test_a_rich_frontier_gets_the_budget_until_pages_have_probably_changed(serve, tmp_path, either_database):
    site = serve(tree_site(40), forbids_sitemap=True)
    pages = crawled(tmp_path, site, database=either_database, max_pages=5)
    held = set(tree_site(5))

    let_pass(pages, 7 * DAY_S)
    done = pages.refresh(grow=True, requests_a_day=6)
    assert split(site, held) == (0, 6) and (done.requests, done.new, len(changes_of(pages))) == (6, 6, 6)
    assert pages.refresh().requests == 0  # the day's budget covers the crawling too

    held |= set(site.requested)
    site.log.clear()
    let_pass(pages, 365 * DAY_S)
    pages.refresh(requests_a_day=14)
    assert split(site, held) == (11, 3)


def test_a_poor_frontier_loses_the_budget_to_revisits(serve, tmp_path):
    birds = {f"/bird{n}": page(n + 0.5, says="birds nests eggs " * 5) for n in range(4)}
    site = serve(tree_site(90, fan=90) | birds)
    pages = crawled(
        tmp_path, site, keywords=["birds", "nests", "eggs"], max_pages=4, strategy="breadth-first"
    )
    pages.crawl(seeds=list(map(site.url, birds)), max_pages=60)
    site.log.clear()

    let_pass(pages, 7 * DAY_S)
    pages.refresh(grow=True, max_pages=4)

    assert set(site.requested) == set(birds)


def test_what_the_crawl_cannot_use_goes_back_to_revisits(serve, tmp_path):
    site = serve(tree_site(7), forbids_sitemap=True)
    pages = crawled(tmp_path, site, max_pages=5)
    let_pass(pages, 7 * DAY_S)

    assert pages.refresh(grow=True, max_pages=20).requests == 7
    assert set(site.requested[:2]) == {"/5", "/6"}


def test_growing_needs_a_budget(serve, tmp_path):
    pages = crawled(tmp_path, serve(tree_site(1)))
    with pytest.raises(ScenthoundError, match="--grow shares a budget"):
        pages.refresh(grow=True)
    assert not pages.settings.grow
