"""A standing query's matches as an Atom feed (RFC 4287)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class FeedEntry:
    url: str
    title: str
    summary: str
    change: str  # new or changed
    at: datetime


def atom(
    key: str, title: str, entries: Sequence[FeedEntry], *, created_at: datetime, self_url: str | None = None
) -> bytes:
    """Return the feed in UTF-8, newest entry first.

    Ids derive from `key`, which names the query for good. Each version of a page has its own id, so a
    feed reader shows each change once.
    """
    feed_id = uuid5(NAMESPACE_URL, key)
    updated = max((entry.at for entry in entries), default=created_at)
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add_texts(feed, id=feed_id.urn, title=title, updated=_stamp(updated))
    _add_texts(SubElement(feed, "author"), name="scenthound")
    if self_url:
        SubElement(feed, "link", rel="self", href=_legal(self_url))
    for entry in sorted(entries, key=lambda entry: entry.at, reverse=True):
        item = SubElement(feed, "entry")
        _add_texts(
            item,
            id=uuid5(feed_id, f"{entry.url} {_stamp(entry.at)}").urn,
            title=entry.title or entry.url,
            updated=_stamp(entry.at),
            summary=entry.summary,
        )
        SubElement(item, "link", href=_legal(entry.url))
        SubElement(item, "category", term=entry.change)
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _add_texts(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _legal(text)


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("", text)


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()
