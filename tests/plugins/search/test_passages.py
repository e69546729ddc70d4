import pytest

from scenthound import ScenthoundError
from tests.loopback import html

GUIDE = """<title>Harbour guide</title><main><h1>Harbour guide</h1>
<h2 id="fees">Fees</h2><p>A berth costs twelve pounds a night, and is paid at the office on the quay.
<h2 id="birds">Wildlife</h2><p>Terns and gulls nest on the breakwater, and feed their chicks there in June.
<p><a href="/pub">The pub</a></main>"""


def test_a_question_finds_its_section_by_words_or_by_meaning_and_follows_changes(serve, collect):
    site = serve(
        {"/": GUIDE, "/pub": html("The Anchor", "The pub serves beer and wine until late at night.")}
    )
    harbour = collect(site.url())
    harbour.crawl()
    assert not (harbour.path / "passages").exists()
    assert harbour.passages("how much does a berth cost, and where do I pay?")[0].link == site.url("/#fees")
    assert harbour.passages("seabirds")[0].anchor == "birds"
    with pytest.raises(ScenthoundError, match="empty"):
        harbour.passages(" ")

    site.routes["/"] = GUIDE.replace("twelve", "fifteen")
    harbour.refresh(all=True)
    texts = " ".join(each.text for each in harbour.passages("berth"))
    assert "fifteen" in texts and "twelve" not in texts
    harbour.forget([site.url("/pub")])
    assert site.url("/pub") not in [each.url for each in harbour.passages("beer")]
    assert harbour.passages("berth")
