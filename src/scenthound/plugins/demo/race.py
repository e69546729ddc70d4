"""Compares the default crawl order with breadth-first, on the same budget."""

from dataclasses import dataclass
from pathlib import Path

from scenthound.collection import Collection
from scenthound.plugins.demo.library import pages_of, read_library, serving

TOPIC = "Internet mail"
KEYWORDS = ("email", "message", "header", "MIME", "SMTP", "mailbox", "charset")
QUERY = '"content type" header'
SEED = "logging"
BUDGET = 60

# The ground truth is the library's own layout, which the crawler does not see.
_MAIL_MODULES = {"email", "imaplib", "mailbox", "mailcap", "poplib", "quopri", "smtpd", "smtplib"}


@dataclass(frozen=True, slots=True)
class Entrant:
    collection: Collection
    requests: int
    found: int  # of the wanted pages


@dataclass(frozen=True, slots=True)
class Race:
    pages: int
    wanted: int
    seed: str
    entrants: dict[str, Entrant]  # by strategy


def race(folder: Path) -> Race:
    modules = read_library()
    entrants = {}
    with serving(pages_of(modules)) as site:
        for strategy in ("learned", "breadth-first"):
            collection = Collection.create(
                folder / strategy, [f"{site}/{SEED}"], topic=TOPIC, keywords=KEYWORDS
            )
            status = collection.crawl(strategy=strategy, max_pages=BUDGET, delay=0)
            found = sum(_is_wanted(page.title) for page in collection.pages(all=True))
            entrants[strategy] = Entrant(collection, status.requests, found)
    return Race(len(modules), sum(map(_is_wanted, modules)), SEED, entrants)


def _is_wanted(module: str) -> bool:
    return module.partition(".")[0] in _MAIL_MODULES
