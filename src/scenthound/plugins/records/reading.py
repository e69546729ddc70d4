"""Turn a page into entries whose keys stay the same when they slide to a later page."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from xxhash import xxh3_64_hexdigest

from scenthound.core import urls
from scenthound.core.dom import Tree
from scenthound.plugins.records import repeats, schema
from scenthound.plugins.records.selectors import Selectors
from scenthound.plugins.records.values import MAX_ENTRIES, Fields, date_in, text_of

# These pages show posts again, cut off from their threads.
_DIGEST = re.compile(r"/(?:members?|users?|u|profiles?|search|activity|recent-posts)(?:[/.]|$)")
_THREAD = re.compile(r"/(?:topics?|threads?|t)/")
_BANNER = "body > header, body > .header, body > #header, [role=banner]"
_TELLING = ("author", "date", "text", "rating", "copy")
_TIME = re.compile(r"(?<![\d:])\d\d?:\d\d(?::\d\d)?")
_SITE_WIDE = re.compile(r"\d{4}")  # a lower number in an anchor may only count the posts of one thread
_PAGE_NUMBER = re.compile(r"\W{1,4}page \d+(?: of \d+)?", re.IGNORECASE)

Keyed = tuple[Fields, Sequence[object]]  # an entry's fields, and the values that identify it


class EntryKind(StrEnum):
    REVIEWS = "reviews"
    FORUM = "forum"


COLUMNS = {
    EntryKind.REVIEWS: ("item", "rating", "best_rating", "author", "date", "text"),
    EntryKind.FORUM: ("thread", "post", "author", "date", "text"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    key: str  # unique within a collection; a later reading with the same key replaces this one
    url: str
    fields: Fields

    @property
    def row(self) -> dict[str, object]:
        """As it is exported. A field that the user has called `id` or `url` takes the place of ours."""
        return {"id": self.key, "url": self.url, **self.fields}


def read_entries(tree: Tree, url: str, kind: EntryKind | Selectors) -> list[Entry]:
    if isinstance(kind, Selectors):
        rows = islice(kind.read(tree, url), MAX_ENTRIES)
        return _entries(url, ((row, [row[name] for name in kind.key or row]) for row in rows))
    if kind is EntryKind.REVIEWS:
        reviews = _fullest(schema.reviews(tree), repeats.reviews(tree), "item", _subject(tree))
        return _entries(url, map(_keyed_review, reviews))
    if _DIGEST.search(urls.path_of(url)) and not _THREAD.search(urls.path_of(url)):
        return []
    posts = _fullest(schema.posts(tree), repeats.posts(tree), "thread", _subject(tree))
    return _entries(url, map(_keyed_post, posts))


def _dated(row: Fields) -> tuple[Fields, str]:
    """The row with its date in ISO form, and its day and time, or "" for "2 days ago", which will change."""
    written = str(row["date"] or "")
    date, time = date_in(written), _TIME.search(written[:300])
    is_fixed = date is not None and any(map(str.isdigit, date[-2:]))
    return row | {"date": date}, f"{date} {time[0] if time else ''}" if is_fixed else ""


def _keyed_review(review: Fields) -> Keyed:
    row, when = _dated(review)
    copy = row.pop("copy")  # how many reviews before it in its list are the same in every field
    return row, [row["item"], row["author"], row["text"], row["rating"], when.partition(" ")[0], copy]


def _keyed_post(post: Fields) -> Keyed:
    """A post keeps its key when it is edited, if its anchor and date tell it from those of other threads."""
    row, when = _dated(post)
    identity = [row["thread"], row["author"], row["post"]]
    if _SITE_WIDE.search(str(row["post"])):
        return row, identity
    return row, [*identity, when, None if row["post"] and when else row["text"]]


def _fullest(
    marked: Iterable[Fields], repeated: Iterable[Fields], field: str, subject: str | None
) -> list[Fields]:
    """Markup wins unless it covers less: many sites mark up only the first post or a few reviews."""
    found = [list(islice(rows, MAX_ENTRIES)) for rows in (marked, repeated)]
    distinct = [len({ascii([row.get(name) for name in _TELLING]) for row in rows}) for rows in found]
    return [{**row, field: row[field] or subject} for row in found[distinct[1] > distinct[0]]]


def _subject(tree: Tree) -> str | None:
    """The heading that the page's title repeats, since the first one may be the site's name."""
    element = tree.select_one("title")
    title = _PAGE_NUMBER.sub("", " ".join(element.text.split())) if element else ""
    headings = {
        text: heading.closest(_BANNER) is None
        for heading in tree.select("h1, h2")[:10]
        if (text := text_of(heading).partition("\n")[0])
    }
    repeated = [text for text in headings if text in title]
    best = max(repeated, key=lambda text: (headings[text], len(text)), default=None)
    return best or next(iter(headings), title or None)


def _entries(url: str, rows: Iterable[Keyed]) -> list[Entry]:
    host = urls.host_of(url)
    keyed = {xxh3_64_hexdigest(ascii([host, *identity]).encode()): fields for fields, identity in rows}
    return [Entry(key, url, fields) for key, fields in keyed.items()]
