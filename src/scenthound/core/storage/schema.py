"""The tables. A change here needs a revision in `migrations/`, and `REVISION` set to it."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)
from sqlalchemy.types import TypeEngine

REVISION = "0002"

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER is SQLite's own row id
_Type = type[TypeEngine[Any]] | TypeEngine[Any]


def _key(name: str, kind: _Type = _ID) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _serial(name: str) -> Column[Any]:
    return Column(name, _ID, primary_key=True, autoincrement=True)


def _always(name: str, kind: _Type, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=None if default is None else text(default))


def _count(name: str) -> Column[Any]:
    return _always(name, BigInteger, "0")


def _partial_index(name: str, present: str, *columns: Any) -> Index:
    where = text(f"{present} IS NOT NULL")
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


# The frontier

urls = Table(
    "urls",
    metadata,
    _key("id"),
    _always("url", Text),
    _always("host", Text),
    _always("state", Text),
    _always("reason", Text),
    _always("detail", Text),
    Column("lane", Integer),  # the queue that it waits in, if any
    _always("score", Double),
    _always("seq", BigInteger),  # falls with each URL seen, so that of equal scores the first is highest
    _always("depth", Integer),
    Column("parent", BigInteger),
    _always("anchor", Text),
    _always("evidence", LargeBinary),
    _always("source", Text),
    _always("role", Text),
    _always("extra_hops", Integer),
    _always("redirects", Integer),
    _always("is_suspect", Boolean),
    _always("is_nofollow", Boolean, "false"),
    Column("pinned_score", Double),
    Column("ask", LargeBinary),
    _always("hazard", Text, "''"),
    Column("status", Integer),
    Column("tried_at", Double),
    _always("tries", Integer, "0"),  # how often it has left the queue
    Column("payoff", Integer),  # of its first request
    Column("retry_at", Double),  # when a run that starts should queue it again
    _partial_index("queue", "lane", "lane", "host", "score", "seq"),
    _partial_index("retries", "retry_at", "retry_at"),
)

hosts = Table(
    "hosts",
    metadata,
    _key("name", Text),
    Column("priority", Double),  # its best waiting score; NULL when nothing waits
    _always("is_stirred", Boolean, "true"),  # its queue has changed since its owner last read it
    Column("worker", BigInteger),
    _count("epoch"),
    _always("next_fetch_at", Double, "0"),
    _always("pause_s", Double, "0"),
    _always("throttle_s", Double, "0"),  # the delay that its 429s have taught
    Column("parked", Text),  # why it is left alone for the rest of the run
    _count("requests"),
    _count("pages"),
    _count("on_topic"),
    _partial_index("hosts_by_priority", "priority", "priority"),
    _partial_index("hosts_by_worker", "worker", "worker"),
)

robots = Table(
    "robots", metadata, _key("origin", Text), _always("fetched_at", Double), _always("body", LargeBinary)
)

# What was found

pages = Table(
    "pages",
    metadata,
    _key("id"),
    _always("host", Text),
    _always("version", Integer),
    _always("relevance", Double),
    _always("is_classified", Boolean, "false"),  # the built-in model leaves its relevance alone
    Column("verdict", Text),
    Column("duplicate_of", BigInteger),
    _always("is_index", Boolean, "false"),  # it only repeats the pages that it links to
    Column("template", LargeBinary),  # the keys of its blocks that belong to its host's template
    _always("extractions", Integer, "0"),  # how often it has been extracted again
    _always("reserved", Text, "''"),  # the uses that its site reserves, between spaces
    Column("index_basis", BigInteger),  # a hash of the versions that this was judged by
    _always("is_removed", Boolean, "false"),
    _always("touched_at", Double),  # when anything that an export shows of it last changed
    _always("checked_at", Double),
    _always("etag", Text),
    _always("last_modified", Text),
    _always("is_signed_in", Boolean, "false"),  # it was last checked with credentials
    Column("likeness", BigInteger),
    _always("changes", Double, "0"),
    _always("watched_s", Double, "0"),
    _count("opens"),
    _always("link_rank", Double, "1"),  # as a page and as a hub; a multiple of the mean
    _always("modified_at", Double, "0"),  # as a sitemap or a feed claimed
    _always("hinted_at", Double, "0"),  # and when it did
    _partial_index("duplicates", "duplicate_of", "duplicate_of"),
    _partial_index("lookalikes", "likeness", "likeness"),
)

versions = Table(
    "versions",
    metadata,
    _key("page", BigInteger),
    _key("number", Integer),
    _always("fetched_at", Double),
    _always("file", Text),
    _always("start", BigInteger),
    _always("length", BigInteger),
    _always("payload_digest", Text),
    _always("media", Text),
    _always("title", Text),
    _always("language", Text),
    Column("published", Date),
    _always("content_hash", Text),
    _always("canonical", BigInteger),
    _always("marks", LargeBinary),
    _always("sketch", LargeBinary),
    _always("terms", LargeBinary),
    _always("targets", LargeBinary),  # the link graph: the ids that it links to
    _always("packed_text", LargeBinary),
    Column("entries", LargeBinary),  # if it may be an index page
    _always("authors", Text, "''"),  # one a line
    Column("repeatables", LargeBinary),  # the blocks that could belong to its host's template
    _count("extracted_by"),  # the digest of the extractor's version and the user's selectors
)

# One row: the digest that all versions were extracted by, and when the templates were last found.
extraction = Table(
    "extraction", metadata, _key("id"), Column("digest", BigInteger), _always("templated_at", Double)
)

CURRENT = (versions.c.page == pages.c.id) & (versions.c.number == pages.c.version)

# Keys under which a page's duplicates find it. The first page to bring a key keeps it.
marks = Table("marks", metadata, _key("key"), _always("page", BigInteger))

# How hosts say "not found" with status 200.
missing = Table("missing", metadata, _key("likeness"))

changes = Table(
    "changes",
    metadata,
    _serial("seq"),
    _always("page", BigInteger),
    _always("version", Integer),
    _always("run", BigInteger),
    _always("at", Double),
    _always("change", Text),
    _always("layers", Text),
    Column("moved_from", BigInteger),
    Index("changes_by_time", "at"),
    _partial_index("moves", "moved_from", "page"),
    sqlite_autoincrement=True,
)

# What each page was until it was amended, from which an earlier export can be told.
pasts = Table(
    "pasts",
    metadata,
    _always("id", BigInteger),
    _always("until", Double),
    _always("touched_at", Double),
    _always("version", Integer),
    _always("relevance", Double),
    Column("verdict", Text),
    Column("duplicate_of", BigInteger),
    _always("is_index", Boolean, "false"),
    _always("is_removed", Boolean),
    Column("template", LargeBinary),
    _always("extractions", Integer, "0"),
    _always("reserved", Text, "''"),
    Index("pasts_by_page", "id", "until"),
)

# A refresh, which takes several runs, and more if it is interrupted.
rounds = Table(
    "rounds",
    metadata,
    _serial("id"),
    _always("started_at", Double),
    _always("is_all", Boolean),
    _always("is_daily", Boolean),
    Column("ended_at", Double),
)

# Stored pages whose latest revisit settled nothing. One with a symptom is a suspect.
unchecked = Table(
    "unchecked",
    metadata,
    _key("page"),
    _always("host", Text),
    _always("reason", Text),
    _always("at", Double),
    Column("symptom", Text),
    Column("signature", BigInteger),  # a hash of the response's text or redirect target
    Column("since", Double),  # when the symptom was first seen
    _always("wants_probe", Boolean, "false"),
    Index("unchecked_by_host", "host"),
)

# One row, with the latest refresh's counts of pages as JSON.
last_refresh = Table("last_refresh", metadata, _key("id"), _always("checks", LargeBinary))

listings = Table("listings", metadata, _key("id"))  # the URLs that have proved to be sitemaps or feeds

pictures = Table(
    "pictures",
    metadata,
    _key("page", BigInteger),
    _key("image", BigInteger),
    _always("url", Text),
    _always("hash", Text),
    _always("etag", Text),
    _always("last_modified", Text),
    _always("checked_at", Double),
    _always("changed_at", Double),
)

alerts = Table(
    "alerts",
    metadata,
    _serial("id"),
    _always("query", Text),
    _always("created_at", Double),
    _always("keywords", Text),  # those that it added to the settings, one a line
    _always("seen", BigInteger),  # the last change that it was matched against
    Column("webhook", Text),
    _always("allow_private", Boolean),
    _count("sent"),  # the last match that the webhook took
    _count("failures"),
    _always("retry_at", Double, "0"),
    Column("problem", Text),
    sqlite_autoincrement=True,
)

matches = Table(
    "matches",
    metadata,
    _key("alert", BigInteger),
    _key("seq", BigInteger),  # of the change
    _always("at", Double),
    *(_always(name, Text) for name in ("change", "url", "title", "snippet")),
)

# What revisits have shown of each host.
sites = Table(
    "sites",
    metadata,
    _key("host", Text),
    *(
        _always(name, Double)
        for name in ("changes", "watched_s", "seen", "expected", "observed_at", "calm_at")
    ),
)

forms = Table(
    "forms",
    metadata,
    _key("key", Text),
    _always("host", Text),
    _always("page", BigInteger),
    _always("verdict", Text),
    _always("note", LargeBinary),
    Column("allowed", Boolean),
    Column("given", Text),
    Column("query_limit", Integer),
    Column("plan", LargeBinary),
    _count("records"),
    _always("worth", Double, "0"),
    Column("is_due", Boolean),  # true or NULL: its plan may have something to ask
    Index("forms_by_host", "host"),
    _partial_index("due_forms", "is_due", "is_due"),
)

archive_files = Table("archive_files", metadata, _key("name", Text), _always("length", BigInteger))

outbox = Table("outbox", metadata, _serial("seq"), _always("page", BigInteger), sqlite_autoincrement=True)

# What a preset read

readings = Table(
    "readings",
    metadata,
    _key("page"),
    _always("recipe", Text),
    _always("read_at", Double),
    Column("reading", LargeBinary),
    Index("readings_by_time", "read_at"),
)

entries = Table(
    "entries",
    metadata,
    _serial("seq"),
    _always("page", BigInteger),
    _always("key", Text),
    _always("fields", LargeBinary),
    _always("words", Text),  # the fields' values, case-folded
    Index("entries_by_page", "page"),
    Index("entries_by_key", "key", "seq"),
    sqlite_autoincrement=True,
)

identities = Table("identities", metadata, _key("id"), _always("url", Text), _always("person", Text))

corrections = Table(
    "corrections",
    metadata,
    _key("person", Text),
    _key("field", Text),
    Column("value", Text),  # NULL once it is taken back
    _always("at", Double),
)

# A copy of the suppression list in the settings, with whether what each entry covers has been erased.
forgotten = Table("forgotten", metadata, _key("entry", Text), _always("is_erased", Boolean))

# What was learned

lessons = Table(
    "lessons",
    metadata,
    _serial("seq"),
    _always("url", BigInteger),
    _always("run", BigInteger),
    _always("at", Double),
    _always("is_live", Boolean),
    _always("is_on_topic", Boolean),
    _always("reward", Double),
)

labels = Table(
    "labels",
    metadata,
    _key("id"),
    _always("name", Text),
    _always("is_wanted", Boolean),
    _always("is_example", Boolean),
    Column("sample", LargeBinary),  # an example as a classifier sees it, since it is not in the archive
    _always("terms", LargeBinary),
)

models = Table(
    "models",
    metadata,
    _serial("version"),
    _always("lessons", BigInteger),  # how many there were when it was trained
    _always("is_stale", Boolean, "false"),
    _always("arrays", LargeBinary),
    sqlite_autoincrement=True,
)

classifiers = Table("classifiers", metadata, _key("name", Text), _always("arrays", LargeBinary))

# Who does the work

# One row, which tells this collection from others, and workers elsewhere where its archive is.
collection = Table("collection", metadata, _key("id", Text), Column("archive", Text), Column("probe", Text))

runs = Table(
    "runs",
    metadata,
    _serial("id"),
    _always("lane", Integer),
    _always("settings", Text),
    _always("started_at", Double),
    Column("budget", BigInteger),
    _count("requests"),
    Column("keeper", BigInteger),
    Column("round", BigInteger),  # the refresh that it is part of
    Column("stop", Text),
    Column("stopped_at", Double),
    Column("rank_held", Double),  # the share of the seeds' PageRank that is sure to be stored
    Column("consumed", BigInteger),  # how far the user's `on_page` or `stream` has read the outbox
)

workers = Table(
    "workers",
    metadata,
    _serial("id"),
    _always("name", Text),
    Column("region", Text),
    _always("started_at", Double),
    _always("expires_at", Double),
    _count("granted"),  # requests that it may make and has not yet reported
    _count("requests"),
    _count("batches"),
    sqlite_autoincrement=True,
)

counters = Table("counters", metadata, _key("name", Text), _key("reason", Text), _count("value"))
