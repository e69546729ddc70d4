from datetime import UTC, datetime

import pytest

from scenthound import ScenthoundError
from tests.crawling import json_lines, page
from tests.loopback import Reply

ROBOTS = """User-agent: otherbot
Content-Signal: search=no
Disallow: /nothing

User-agent: *
Content-Signal: ai-train=no, ai-input=yes
Content-Signal: /paid/ ai-input=no
Allow: /
"""
MIXED = """<title>Notes</title><main>
<h2>Terns</h2><p>Terns are birds that lay their eggs in nests on the shore, and the birds migrate in autumn.
<h2>Invoices</h2><p>Send the invoice to the accounts office, which pays by bank transfer within thirty days.
</main>"""


def chunks(collection, **options):
    collection.export(path := collection.path.parent / "out.chunks.jsonl", **options)
    return json_lines(path.read_text("utf-8"))


def test_pages_that_refuse_ai_input_are_counted_and_left_out(serve, collect, caplog, either_database):
    routes = {
        "/noai": page(1, head='<meta name="robots" content="noai">'),
        "/tdm": Reply(page(2), headers={"TDM-Reservation": "1"}),
        "/paid/a": page(3),
        "/cache": Reply(page(4), headers={"X-Robots-Tag": "noarchive"}),
    }
    site = serve(routes | {"/": page("home", *routes), "/robots.txt": Reply(ROBOTS, type="text/plain")})
    birds = collect(site.url(), database=either_database)
    status = birds.crawl()
    assert status.reserved == {
        "ai-train=no": 5,
        "noai": 1,
        "tdm-reservation": 1,
        "ai-input=no": 1,
        "noarchive": 1,
    }
    assert len({row["url"] for row in chunks(birds, include_reserved=True)}) == 5
    assert {row["url"] for row in chunks(birds)} == {site.url(), site.url("/cache")}
    assert status.refuse_ai_input == 3 and "Left out 3 pages" in caplog.text

    start = datetime.now(UTC)
    site.routes["/cache"] = Reply(page(4), headers={"Content-Signal": "ai-input=no"})
    birds.refresh(all=True)
    assert {(row["op"], row["url"]) for row in chunks(birds, since=start)} == {("delete", site.url("/cache"))}


def test_a_chunk_has_its_own_relevance_and_a_new_size_replaces_every_chunk(serve, collect):
    birds = collect(serve({"/": MIXED}).url(), topic="birds, nests, eggs")
    birds.crawl()
    terns, invoices = chunks(birds, all=True)
    assert terns["relevance"] >= 0.5 > invoices["relevance"]

    start, small = datetime.now(UTC), {"all": True, "chunk_size": 50, "chunk_unit": "chars"}
    assert chunks(birds, all=True, since=start) == []
    deletion, *additions = chunks(birds, since=start, **small)
    assert (deletion["op"], deletion["id"], deletion["page_id"]) == ("delete", None, terns["page_id"])
    assert additions == [{"op": "add"} | row for row in chunks(birds, **small)]
    assert all(len(row["text"]) <= 50 for row in additions)
    with pytest.raises(ScenthoundError, match="half their size"):
        chunks(birds, chunk_overlap=300)
