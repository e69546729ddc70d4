"""What a page says about itself, outside its text."""

import re
from dataclasses import dataclass, field
from datetime import date

from scenthound import urls
from scenthound.dom import Element, Tree
from scenthound.extract.dates import date_in
from scenthound.extract.text import MAX_TITLE_CHARS, one_line
from scenthound.records import AGENT_TOKEN, Response

MAX_DESCRIPTION_CHARS = 1000
PROMPT_REFRESH_S = 10  # a page that stays longer than this is meant to be read

_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "dcterms.date", "dc.date"),
    *("pubdate", "publishdate", "publish_date", "publish-date", "date"),
)
_FEED_TYPES = {"application/rss+xml", "application/atom+xml", "application/rdf+xml"}
_REFRESH = re.compile(r"\s*+(\d{1,9}+)[\d.]*+[\s;,]++(?:url\s*+=\s*+)?(.+)", re.IGNORECASE | re.DOTALL)
_CANONICAL_HEADER = re.compile(r"""<([^<>]*)>\s*;\s*rel\s*=\s*["']?canonical""", re.IGNORECASE)
# JSON-LD is so often malformed that a pattern finds more in it than a parser does.
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{1,100})"')


@dataclass(slots=True)
class Head:
    """The title, meta, link and base elements of a page, wherever in it they stand."""

    base: str
    title: str = ""
    meta: dict[str, str] = field(default_factory=dict)  # the first value of each name
    robots: list[str] = field(default_factory=list)
    canonical: str | None = None
    listings: list[str] = field(default_factory=list)  # references to feeds and sitemaps
    sequels: list[str] = field(default_factory=list)  # references to the next and previous page
    translations: list[str] = field(default_factory=list)
    linked_data: str = ""

    @property
    def description(self) -> str:
        stated = self.meta.get("description") or self.meta.get("og:description", "")
        return one_line(stated, MAX_DESCRIPTION_CHARS)


def head_of(tree: Tree, url: str) -> Head:
    elements = list(tree.iter_elements(("title", "base", "meta", "link", "script")))
    bases = (element.attr("href") for element in elements if element.tag == "base")
    base = next((reference for reference in bases if reference is not None), None)
    head = Head(base=(base and urls.normalize(base, url)) or url)
    linked_data = []
    for element in elements:
        match element.tag:
            case "meta":
                _note_meta(head, element)
            case "link" if element.attr("rel") != "stylesheet":
                _note_link(head, element)
            case "title" if not head.title and element.closest("svg") is None:
                head.title = one_line(element.text, MAX_TITLE_CHARS)
            case "script" if element.attr("type") == "application/ld+json":
                linked_data.append(element.text)
    head.linked_data = "\n".join(linked_data)
    head.title = head.title or one_line(head.meta.get("og:title", ""), MAX_TITLE_CHARS)
    return head


def _note_meta(head: Head, meta: Element) -> None:
    name = meta.attr("name") or meta.attr("property") or meta.attr("http-equiv") or meta.attr("itemprop")
    name, value = (name or "").strip().lower(), meta.attr("content") or ""
    if name in ("robots", AGENT_TOKEN):
        head.robots.append(value)
    elif name != "refresh" or meta.closest("noscript") is None:  # that one leads to "turn scripts on"
        head.meta.setdefault(name, value)


def _note_link(head: Head, link: Element) -> None:
    relations, reference = (link.attr("rel") or "").lower().split(), link.attr("href")
    if not reference:
        return
    if "canonical" in relations:
        head.canonical = head.canonical or urls.normalize(reference, head.base)
    elif "sitemap" in relations or ("alternate" in relations and link.attr("type", "") in _FEED_TYPES):
        head.listings.append(reference)
    elif "alternate" in relations and link.attr("hreflang"):
        head.translations.append(reference)
    elif "next" in relations or "prev" in relations:
        head.sequels.append(reference)


def canonical_in_header(response: Response) -> str | None:
    for name, value in response.headers:
        if name.lower() == "link" and (match := _CANONICAL_HEADER.search(value)):
            return urls.normalize(match[1], response.request.url)
    return None


def refresh_of(head: Head, response: Response) -> tuple[str | None, bool]:
    """The other page that a refresh leads to, if any, and whether it does so promptly."""
    match = _REFRESH.match(head.meta.get("refresh") or response.header("refresh"))
    url = urls.normalize(match[2].strip().strip("'\""), head.base) if match else None
    if not match or url in (None, response.request.url):
        return None, False
    return url, int(match[1]) <= PROMPT_REFRESH_S


def published_on(head: Head, content: Element) -> date | None:
    for name in _DATE_NAMES:
        if name in head.meta and (day := date_in(head.meta[name])):
            return day
    if (match := _LINKED_DATE.search(head.linked_data)) and (day := date_in(match[1])):
        return day
    stamps = content.select("time, [itemprop=datePublished]")
    marked = [stamp for stamp in stamps if stamp.matches("[itemprop=datePublished], [pubdate], .published")]
    # Many unmarked times date the items of a list, not the page.
    for stamp in marked[:1] or (stamps if len(stamps) <= 2 else []):
        if day := date_in(stamp.attr("datetime") or stamp.attr("content") or stamp.text):
            return day
    return None
