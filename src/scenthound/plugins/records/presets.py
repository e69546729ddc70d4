"""What a preset adds to a page's analysis: its records, its worth, and where to go from it.

This runs in the pool's processes, and is imported only when a preset or fields are set.
"""

import zlib
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from scenthound.core.dom import Tree
from scenthound.core.engine.parsed_page import ParseContext, ParsedPage
from scenthound.core.frontier.scope import Scope
from scenthound.core.values import Link, Shingles, Verdict
from scenthound.core.visits import OWN_LINK, Lead, Outlink, Record, Role, Rule, skipped
from scenthound.errors import ScenthoundError
from scenthound.plugins.people import links as people_links
from scenthound.plugins.people.facts import Kind, Site
from scenthound.plugins.people.inputs import read_institutions, read_names, read_ror, read_words
from scenthound.plugins.people.lexicon import Institution, Lexicon, ror_seeds
from scenthound.plugins.people.links import name_words
from scenthound.plugins.people.profile import read_profile, read_profile_text
from scenthound.plugins.records import links as entries_links
from scenthound.plugins.records.plugin import NAME
from scenthound.plugins.records.reading import Preset, read_entries
from scenthound.plugins.records.selectors import Selectors
from scenthound.settings import Settings

RESEARCHERS = "researchers"
NAMES = (RESEARCHERS, *Preset)
READER_VERSION = 2  # raise it when pages are read differently, and stored ones will be read again

_ORDINARY = 0.9  # scales the promise of other links, so that none passes for an own link
_SOCIAL = skipped(Rule.SOCIAL, "the researchers preset leaves social sites alone")


@dataclass(frozen=True, slots=True)
class Finding:
    """What a preset made of one page."""

    records: Sequence[Record]
    reading: bytes | None  # of a researcher's page, or of its site
    worth: float  # from 0 to 1
    subjects: Sequence[str]  # whom or what its records are about
    promise: Callable[[Link], float]  # 0 for a link that must not be followed
    own_links: Sequence[str] = ()  # these may leave the scope

    def apply_to(self, page: ParsedPage) -> None:
        """A page must satisfy both the preset and any topic. A classifier outranks both."""
        page.records |= {record.key: record for record in self.records}
        page.link_rules.append(
            partial(self._steer, page.context.scope, set(map(_schemeless, self.own_links)))
        )
        if self.reading:
            page.items[NAME] = self.reading
        if not (content := page.visit.content):
            return
        if not content.is_classified:
            relevance = min(content.relevance, round(self.worth, 2))
            page.change_content(reward=min(content.reward, self.worth), relevance=relevance)
        if self.subjects:
            # Pages of one template differ in few words. Their subjects, not their wording, tell them apart.
            subjects = array("I", [zlib.crc32(subject.encode()) for subject in self.subjects]).tobytes()
            is_real = content.verdict is Verdict.SOFT_404 and self.worth >= _ORDINARY
            page.change_content(
                verdict=None if is_real else content.verdict,
                canonical=page.lead.id,
                bands=(),
                likeness=None,
                wording=Shingles(subjects, subjects),
            )

    def _steer(self, scope: Scope, own: set[str], link: Link, outlink: Outlink) -> Outlink:
        lead, refusal = outlink
        if _schemeless(lead.url) in own:
            lead = lead._replace(evidence=lead.evidence._replace(promise=OWN_LINK), extra_hops=0)
            return Outlink(lead, scope.refusal(lead))
        if lead.role is not Role.PAGE:
            return outlink
        promise = _ORDINARY * self.promise(link)
        lead = lead._replace(evidence=lead.evidence._replace(promise=promise))
        return Outlink(lead, refusal if promise else _SOCIAL)


class Researchers:
    def __init__(self, settings: Settings) -> None:
        self._scope, self._lexicon = Scope(settings), lexicon_of(settings)
        self._names = name_words(read_names(settings.names) if settings.names else ())

    def read(self, page: Tree | str, lead: Lead) -> Finding:
        if isinstance(page, str):
            reading = read_profile_text(page, lead.url, self._lexicon)
        else:
            reading = read_profile(page, lead.url, self._lexicon)
        own = reading.own_links if reading.kind is Kind.PROFILE or lead.is_own_page else ()
        listed = reading.home_pages if self._scope.hops_to(lead.url, lead) == 0 else ()
        is_telling = reading.profile or reading.site != Site()
        kept = msgspec.json.encode(replace(reading, home_pages=())) if is_telling else None
        return Finding(
            (),
            kept,
            worth=reading.chance,
            subjects=[reading.profile.name] if reading.profile and reading.profile.name else [],
            promise=partial(
                people_links.promise, lexicon=self._lexicon, found_on=reading.kind, names=self._names
            ),
            own_links=(*own, *listed),
        )


class Entries:
    """Reviews, forum posts, or the user's own fields. With both, the preset only orders the links."""

    def __init__(self, settings: Settings) -> None:
        self._kind: Preset | Selectors = (
            Selectors(settings.fields, settings.each or "html", settings.key)
            if settings.fields
            else Preset(str(settings.preset))
        )
        self._links = Preset(settings.preset) if settings.preset else self._kind

    def read(self, page: Tree | str, lead: Lead) -> Finding:
        found = [] if isinstance(page, str) else read_entries(page, lead.url, self._kind)
        rows = tuple(Record(entry.key, msgspec.json.encode(entry.fields)) for entry in found)
        return Finding(
            rows,
            None,
            worth=float(bool(found)),
            subjects=[entry.key for entry in found],
            promise=partial(entries_links.promise, kind=self._links),
        )


def preset_of(context: ParseContext) -> Researchers | Entries:
    """Return a parser's preset, which is made at its first page."""
    if NAME not in context.state:
        context.state[NAME] = preset_for(context.settings)
    preset: Researchers | Entries = context.state[NAME]
    return preset


def preset_for(settings: Settings) -> Researchers | Entries:
    if settings.preset and settings.preset not in NAMES:
        raise ScenthoundError(f"There is no preset {settings.preset!r}. Choose from: {', '.join(NAMES)}.")
    if settings.preset != RESEARCHERS:
        return Entries(settings)
    if settings.fields:
        raise ScenthoundError("The researchers preset has its own fields. Remove [fields], or the preset.")
    return Researchers(settings)


def recipe_of(settings: Settings) -> str:
    """Differs whenever a stored page might now be read or judged differently."""
    wanted = (settings.topic, settings.keywords, settings.examples, settings.languages)
    shape = (settings.preset, settings.fields, settings.each, settings.key, *settings.plugins)
    return xxh3_64_hexdigest(msgspec.json.encode([READER_VERSION, wanted, shape, _editions(settings)]))


def lexicon_of(settings: Settings) -> Lexicon:
    return _lexicon(*_editions(settings))


_Edition = tuple[str, int, int] | None


def _editions(settings: Settings) -> tuple[_Edition, ...]:
    """The files that extend the keyword database, each with its size and time."""
    paths = (settings.institutions, settings.words, settings.ror)
    try:
        stats = {path: Path(path).stat() for path in paths if path}
    except OSError as error:
        raise ScenthoundError(
            f"Cannot read {error.filename}: {error.strerror}. Restore it, or correct the setting."
        ) from None
    return tuple((path, stats[path].st_size, stats[path].st_mtime_ns) if path else None for path in paths)


@lru_cache(maxsize=2)
def _lexicon(institutions: _Edition, words: _Edition, ror: _Edition) -> Lexicon:
    return Lexicon.load(
        [Institution(*row) for row in read_institutions(institutions[0])] if institutions else (),
        read_words(words[0]) if words else None,
        read_ror(ror[0]) if ror else (),
    )


def seeds_by_country(settings: Settings) -> list[str]:
    """The home pages that the ROR dump gives for `seed_countries`."""
    if not settings.ror:
        raise ScenthoundError("Seeds by country come from a ROR data dump. Name one with --ror FILE.")
    codes = list(map(Lexicon.load().country_code, settings.seed_countries))
    if seeds := ror_seeds(read_ror(settings.ror), codes):
        return seeds
    raise ScenthoundError(f"{settings.ror} has no university in {', '.join(codes)}. Check the country.")


def _schemeless(url: str) -> str:
    return url.partition(":")[2]
