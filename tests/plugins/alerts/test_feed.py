from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from scenthound.plugins.alerts.feed import FeedEntry, atom

CREATED = datetime(2026, 1, 1, tzinfo=UTC)
NEW = FeedEntry("https://a.example/?a=1&b=2", "Terns", "They fly.", "new", CREATED.replace(month=2))
CHANGED = replace(NEW, change="changed", at=CREATED.replace(month=3))


def read(entries, path, key="birds/terns"):
    feed = etree.fromstring(atom(key, "terns", entries, created_at=CREATED, self_url="http://a.example/feed"))
    return feed.xpath(path, namespaces={"a": "http://www.w3.org/2005/Atom"})


def test_an_empty_feed_has_what_atom_requires():
    assert read([], "/a:feed[a:id][a:title][a:author/a:name]/a:updated/text()") == [
        "2026-01-01T00:00:00+00:00"
    ]


def test_the_newest_change_comes_first_and_dates_the_feed():
    assert read([NEW, CHANGED], "a:entry/a:category/@term") == ["changed", "new"]
    assert read([NEW, CHANGED], "a:updated/text()") == ["2026-03-01T00:00:00+00:00"]
    assert read([NEW], "a:entry/a:link/@href") == [NEW.url]


def test_each_version_keeps_an_id_of_its_own():
    later, first = read([NEW, CHANGED], "a:entry/a:id/text()")
    assert (
        [later]
        != [first]
        == read([NEW], "a:entry/a:id/text()")
        != read([NEW], "a:entry/a:id/text()", "other")
    )


@given(st.text(st.characters() | st.sampled_from("\x00\x0b\ud800\uffff<&")))
def test_crawled_text_stays_text(text):
    entry = replace(NEW, title=text, summary=f"<script>]]>{text}")
    assert read([entry], "string(a:entry/a:summary[not(*)][not(@type)])").startswith("<script>]]>")
