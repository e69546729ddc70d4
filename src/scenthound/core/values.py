"""The values that pass between modules: requests and responses, extracted documents, and stored pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple, Protocol, Self

from scenthound.errors import ScenthoundError

AGENT_TOKEN = "scenthound"  # the name that robots.txt and robots tags know us by

Headers = tuple[tuple[str, str], ...]


# What the network gives


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    method: str = "GET"
    headers: Headers = ()
    body: bytes = b""


@dataclass(frozen=True, slots=True)
class Response:
    """A complete response. Its body is without chunked framing, and still has its content encoding."""

    request: Request  # as it was sent, without credentials
    status: int
    headers: Headers
    body: bytes
    started_at: float = 0.0
    took_s: float = 0.0
    reason: str = ""
    version: str = "HTTP/1.1"
    address: str = ""
    has_cookies: bool = False  # whether the client now holds a cookie for this address
    rendered: str | None = None  # the markup after a browser ran the page's scripts
    truncated: bool = False  # the client hung up on a large body of a kind that we cannot read

    def header(self, name: str) -> str:
        """Return the first value of a header, whose name is given in lower case, or an empty string."""
        return next((value for key, value in self.headers if key.lower() == name), "")


class Cause(StrEnum):
    NO_SUCH_HOST = "name not found"
    CONNECTION = "connection failed"
    TLS = "TLS failed"
    PRIVATE_ADDRESS = "private address"
    BLOCKED_HOST = "blocked host"
    NO_ANSWER = "no answer in time"
    TOO_SLOW = "body too slow"
    TOO_LARGE = "body too large"
    CUT_OFF = "body cut off"
    MALFORMED = "malformed answer"


@dataclass(frozen=True, slots=True)
class Failure:
    cause: Cause
    detail: str = ""
    is_sent: bool = True  # False if the request reached no server, and so spends no budget


Outcome = Response | Failure


@dataclass(frozen=True, slots=True)
class WarcRecords:
    """The archive records of one request. The main span is the response, with any rendered markup."""

    data: bytes
    main_offset: int
    main_length: int
    payload_digest: str


@dataclass(frozen=True, slots=True)
class WarcOffset:
    """Where a record lies in the archive."""

    file: str
    offset: int
    length: int


# What a body says


class Media(StrEnum):
    HTML = "html"
    PDF = "pdf"
    OFFICE = "office"  # a document, presentation or spreadsheet
    EPUB = "epub"
    TEXT = "text"
    SITEMAP = "sitemap"
    FEED = "feed"
    OTHER = "other"


class Verdict(StrEnum):
    """Why a response that looked like a page is not one to keep."""

    SOFT_404 = "soft 404"
    BLOCKED = "block page"
    SIGN_IN = "sign-in page"
    CHALLENGE = "challenge page"
    NEEDS_BROWSER = "needs a browser"
    NOINDEX = "noindex"
    RESULT_LIST = "result list"
    PLACEHOLDER = "placeholder page"  # one short response for many addresses, whatever its words


# The verdicts on a page that stands in front of the real one.
WALLS = (Verdict.BLOCKED, Verdict.CHALLENGE, Verdict.SIGN_IN, Verdict.NEEDS_BROWSER)


class Shingles(NamedTuple):
    """The smallest hashes of a text's phrases and words, as little-endian uint32."""

    phrases: bytes = b""
    words: bytes = b""


class Link(NamedTuple):
    url: str
    anchor: str = ""
    context: str = ""  # about 80 characters from each side of the anchor
    in_content: bool = True  # False in a menu, header or footer
    is_listing: bool = False  # it leads to a sitemap or a feed
    modified_at: float | None = None  # as a sitemap or a feed claims
    nofollow: bool = False  # each of the page's links to it has rel=nofollow, ugc or sponsored
    mark: str = ""  # markup that says that it acts, such as data-method="post"


class IndexEntry(NamedTuple):
    """A line of a page's text that names another page. The lines up to the next entry describe that page."""

    line: int
    target: int  # that page's id
    anchor: str


@dataclass(frozen=True, slots=True)
class Document:
    media: Media
    title: str = ""
    text: str = ""  # the main text, one block a line
    description: str = ""  # from meta tags, which deserve less trust than the text
    language: str = ""  # ISO 639-1 where there is such a code; "und" when nothing tells
    published: date | None = None
    authors: tuple[str, ...] = ()
    canonical: str | None = None
    moved_to: str | None = None  # the target of a prompt meta refresh
    verdict: Verdict | None = None
    targets: tuple[str, ...] = ()  # every distinct address that may be followed, for the link graph
    links: tuple[Link, ...] = ()  # the targets that the reader was asked to describe
    entries: tuple[IndexEntry, ...] = ()  # if it may be a tag, archive or index page
    repeatables: bytes = b""  # the blocks that could belong to its host's template
    reserved: tuple[str, ...] = ()  # by its robots directives and TDMRep
    is_cut: bool = False  # it has more links than are read


# What users get


# The values of `Page.reserved` that refuse use as a model's input, and not only for training or caching.
AI_INPUT_RESERVATIONS = frozenset({"noai", "tdm-reservation", "ai-input=no"})


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage of a page that is small enough to embed."""

    id: str  # stays the same while the page and the headings above it do
    text: str
    headings: tuple[str, ...]  # outermost first
    anchor: str  # the URL fragment of its section, without "#", or empty
    relevance: float  # of this passage alone


class PageContent(Protocol):
    @property
    def markdown(self) -> str: ...
    @property
    def html(self) -> str: ...
    @property
    def headers(self) -> Mapping[str, str]: ...
    @property
    def links(self) -> tuple[str, ...]: ...
    def chunks(self, size: int | None, overlap: int, unit: str) -> list[Chunk]: ...


class _HasContent:
    """Holds a page's content outside its fields, which are the columns of an export."""

    __slots__ = ("_content",)
    _content: PageContent

    def attach(self, content: PageContent) -> Self:
        object.__setattr__(self, "_content", content)
        return self

    @property
    def content(self) -> PageContent:
        if not hasattr(self, "_content"):
            raise ScenthoundError(
                "A copy of a page has only its fields. Use the one that the collection gave."
            )
        return self._content


@dataclass(frozen=True, slots=True)
class Page(_HasContent):
    """A stored page. `markdown`, `html`, `headers`, `links` and `chunks` are read when first used."""

    id: str
    url: str
    title: str
    text: str
    language: str
    media: Media
    published: date | None
    relevance: float  # from 0 to 1; 0.5 and above is on topic
    on_topic: bool
    fetched_at: datetime
    content_hash: str
    depth: int
    source: str  # seed, link, redirect, sitemap, feed or form
    found_on: str | None  # the address of the page that led here
    duplicate_of: str | None = None
    form: str | None = None  # the action of the form that found it
    query: str | None = None  # and what was asked
    authors: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()  # the uses that its site reserves, such as noai or ai-train=no
    subjects: tuple[str, ...] = ()  # those of the topic that it is about, the closest first

    @property
    def refuses_ai_input(self) -> bool:
        """Whether `reserved` has noai, tdm-reservation or ai-input=no."""
        return not AI_INPUT_RESERVATIONS.isdisjoint(self.reserved)

    @property
    def markdown(self) -> str:
        """The main text as Markdown."""
        return self.content.markdown

    @property
    def html(self) -> str:
        """The whole markup, after rendering if a browser was used. It is empty for other media."""
        return self.content.html

    @property
    def headers(self) -> Mapping[str, str]:
        """The response's headers, by names in any case."""
        return self.content.headers

    @property
    def links(self) -> tuple[str, ...]:
        """The distinct URLs that it links to, unless the whole page is marked nofollow."""
        return self.content.links

    def chunks(self, size: int | None = None, overlap: int = 0, unit: str = "tokens") -> list[Chunk]:
        """Cut the main text into passages of at most `size` "tokens" or "chars", by default 400 tokens."""
        return self.content.chunks(size, overlap, unit)
