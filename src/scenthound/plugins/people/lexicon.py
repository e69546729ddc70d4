"""The keyword database: the package's data files, a user's additions and ROR's records."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from importlib.resources import files
from typing import Any, Self

from scenthound.core import urls
from scenthound.errors import ScenthoundError
from scenthound.plugins.people.phrases import Phrases, keys_of, word_set

RorRecord = Mapping[str, Any]

MAX_WEIGHT = 20  # in log-odds, where this is certainty

_CODES = re.compile(r"[A-Za-z]{2}(?: [A-Za-z]{2})+")
_ROR_SEEDS = word_set("education facility")
_ROR_EMPLOYERS = _ROR_SEEDS | word_set("company healthcare government nonprofit archive")


class Sort(Enum):
    INSTITUTION = auto()
    COUNTRY = auto()
    PLACE = auto()
    DEMONYM = auto()
    DEGREE = auto()
    TITLE = auto()
    CUE = auto()
    NAME = auto()  # capitalised words that nothing lists: a firm, a person or a village
    PERSON = auto()  # such words after an honorific
    SUBJECT = auto()  # such words that name a discipline
    UNIT = auto()  # a department or the like
    OWNER = auto()  # the name of the page's owner


@dataclass(frozen=True, slots=True)
class Term:
    sort: Sort
    value: str  # a full name, a degree's level, a title's role or a cue's group
    countries: frozenset[str] = frozenset()  # more than one when the name alone does not tell
    namesakes: frozenset[str] = frozenset()  # countries with a lesser place of this name
    is_minor: bool = False  # it comes from an imported list, so it may also be a surname or a plain word


@dataclass(frozen=True, slots=True)
class Institution:
    name: str
    country: str  # a name or an ISO code; several codes, parted by spaces, if a place must decide
    city: str = ""
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()


class Lexicon:
    """Build one with `load`. It is only read afterwards."""

    def __init__(self, words: Mapping[str, Mapping[str, Any]]) -> None:
        self.terms: Phrases[Term] = Phrases()
        self.domains: dict[str, Institution] = {}
        self.countries: dict[str, str] = {}  # code to name
        for table, sort in (("degrees", Sort.DEGREE), ("titles", Sort.TITLE), ("cues", Sort.CUE)):
            for group, phrases in words[table].items():
                for phrase in phrases:
                    self.terms.add(phrase, Term(sort, group))
        self.sections = _phrases((p, group) for group, ps in words["sections"].items() for p in ps)
        self.hints = _phrases((p, group) for group, ps in words["hints"].items() for p in ps)
        self.own_links = _phrases((p, group) for group in ("site", "part") for p in words["own_links"][group])
        self.social = frozenset(words["own_links"]["social"])
        self.link_words: Phrases[float] = _phrases(words["link_words"].items())
        self.page_words: Phrases[float] = _phrases(words["page_words"].items())
        self.profile_test: Mapping[str, float] = words["profile_test"]
        self.firms, self.ranks = frozenset(words["names"]["firms"]), frozenset(words["names"]["ranks"])
        self.letters = frozenset(words["names"]["letters"])
        self.honorifics, self.dotted_honorifics, self.particles, self.heads, self.units, self.common = (
            frozenset(key for word in words["names"][group] for key in keys_of(word))
            for group in ("honorifics", "dotted_honorifics", "particles", "heads", "units", "common")
        )

    @classmethod
    def load(
        cls,
        institutions: Iterable[Institution] = (),
        words: Mapping[str, Mapping[str, Any]] | None = None,
        ror: Iterable[RorRecord] = (),
    ) -> Self:
        """`words` has the shape of words.toml: its lists extend ours and its weights replace ours."""
        lexicon = cls(_extended(tomllib.loads(_data("words.toml")), words or {}))
        for code, names, demonyms, places, *_ in _rows("countries.tsv"):
            lexicon.countries[code] = _values(names)[0]
            for sort, column in ((Sort.PLACE, places), (Sort.DEMONYM, demonyms), (Sort.COUNTRY, names)):
                lexicon._add_places(sort, code, column)
        for code, towns, *_ in _rows("towns.tsv"):
            lexicon._add_places(Sort.PLACE, code, towns, is_minor=True)
        for code, name, acronym, domain, *_ in _rows("universities.tsv"):
            lexicon._add_imported(Institution(name, code, "", _values(acronym), _values(domain)))
        for institution in filter(None, (_from_ror(record, _ROR_EMPLOYERS) for record in ror)):
            # Among so many names, acronyms and single words are ambiguous.
            lexicon._add_imported(institution, min_words=2)
            lexicon.domains.update(dict.fromkeys(institution.domains, institution))
        for code, city, name, aliases, *_ in _rows("institutions.tsv"):
            lexicon._add(Institution(name, code, city, _values(aliases)))
        for institution in institutions:
            lexicon._add(institution)
        return lexicon

    def country_code(self, typed: str) -> str:
        """The ISO code for a code or a country's name, as a user types it."""
        if (code := typed.strip().upper()) in self.countries:
            return code
        term = self.terms.get(typed)
        if term and term.sort is Sort.COUNTRY:
            return min(term.countries)
        raise ScenthoundError(f'"{typed}" is not a country. Give its ISO code, such as IN or BR.')

    def country_of_host(self, host: str) -> str | None:
        known = self.domains.get(urls.domain_of(host))
        return known.country if known else self.country_of_suffix(host)

    def country_of_suffix(self, host: str) -> str | None:
        *_, second, last = ["", *urls.name_of(host).split(".")]
        if last in _SOLD_ABROAD and second not in ("ac", "edu"):
            return None
        code = {"uk": "GB", "edu": "US", "gov": "US"}.get(last, last.upper())
        return code if code in self.countries else None

    def is_social(self, url: str) -> bool:
        host = urls.host_of(url)
        return (
            host in self.social or urls.domain_of(host) in self.social or host.startswith("scholar.google.")
        )

    def _add(self, institution: Institution) -> None:
        typed = institution.country
        try:
            is_codes = not typed or _CODES.fullmatch(typed)
            codes = frozenset(map(self.country_code, typed.split() if is_codes else [typed]))
        except ScenthoundError as error:
            raise ScenthoundError(f"{institution.name}: {error}") from None
        for name in (institution.name, *institution.aliases):
            self.terms.add(name, Term(Sort.INSTITUTION, institution.name, codes))
        self.domains.update(
            {domain: replace(institution, country=min(codes)) for domain in institution.domains}
        )

    def _add_imported(self, institution: Institution, min_words: int = 1) -> None:
        term = Term(Sort.INSTITUTION, institution.name, frozenset([institution.country]), is_minor=True)
        for name in (institution.name, *institution.aliases):
            if len(name.split()) >= min_words:
                self._share(name, term)
        for domain in institution.domains:
            self.domains.setdefault(domain, institution)

    def _add_places(self, sort: Sort, code: str, cell: str, *, is_minor: bool = False) -> None:
        codes, none = frozenset([code]), frozenset[str]()
        for name in _values(cell):
            countries, namesakes = (none, codes) if name[0] == "(" else (codes, none)
            self._share(name.strip("()"), Term(sort, name.strip("()"), countries, namesakes, is_minor))

    def _share(self, name: str, term: Term) -> None:
        """Add a name. One that is there already then stands for several countries."""
        known = self.terms.setdefault(name, term)
        if known is term or known.sort in (Sort.DEGREE, Sort.TITLE, Sort.CUE):
            return
        is_lesser = term.is_minor and not known.is_minor
        countries = known.countries if is_lesser else known.countries | term.countries
        namesakes = (known.namesakes | term.namesakes | term.countries) - countries
        self.terms.add(name, replace(known, countries=countries, namesakes=namesakes))


# Country-code domains that are mostly bought for their letters.
_SOLD_ABROAD = word_set("io ai me co cc tv ly fm sh to gg im ml ws")


def ror_seeds(records: Iterable[RorRecord], countries: Iterable[str]) -> list[str]:
    """The home pages of the active universities and research institutes in those countries."""
    wanted = {code.upper() for code in countries}
    seeds = (
        url
        for record in records
        if (institution := _from_ror(record, _ROR_SEEDS))
        and institution.country in wanted
        and record.get("status", "active") == "active"
        for url in _ror_websites(record)
    )
    return list(dict.fromkeys(seeds))


def _from_ror(record: RorRecord, types: frozenset[str]) -> Institution | None:
    try:
        if types.isdisjoint(record["types"]) or not record["locations"]:
            return None
        names = sorted(record["names"], key=lambda name: "ror_display" not in name["types"])
        name, *aliases = (name["value"] for name in names)
        place = record["locations"][0]["geonames_details"]
        if not place["country_code"]:
            return None
        # An institute that lives under a university's domain must not claim it.
        hosts = [urls.host_of(url) for url in _ror_websites(record) if urls.path_of(url) == "/"]
        domains = (*record.get("domains", ()), *(host.removeprefix("www.") for host in hosts))
        return Institution(name, place["country_code"], place.get("name") or "", tuple(aliases), domains)
    except (KeyError, TypeError, ValueError) as error:
        raise ScenthoundError(
            f"A ROR record does not follow schema 2 ({error}). Use the dump's JSON file for that schema."
        ) from error


def _ror_websites(record: RorRecord) -> list[str]:
    links = (link["value"] for link in record.get("links", ()) if link["type"] == "website")
    return [url for link in links if (url := urls.from_typed(link))]


def _extended(ours: dict[str, Any], theirs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    for table, entries in theirs.items():
        if table not in ours or not isinstance(entries, Mapping):
            raise ScenthoundError(f'The keyword database has no table "{table}". Use: {", ".join(ours)}.')
        for key, value in entries.items():
            if key not in ours[table] and table not in ("link_words", "page_words"):
                raise ScenthoundError(f'[{table}] has no "{key}". Use: {", ".join(ours[table])}.')
            if isinstance(ours[table].get(key), list):
                if not isinstance(value, list) or not all(isinstance(phrase, str) for phrase in value):
                    raise ScenthoundError(f'[{table}] {key} must be a list of words, such as ["a", "b"].')
                ours[table][key] += value
            elif isinstance(value, int | float) and abs(value) <= MAX_WEIGHT:
                ours[table][key] = float(value)
            else:
                raise ScenthoundError(f"[{table}] {key} must be a number from -{MAX_WEIGHT} to {MAX_WEIGHT}.")
    return ours


def _phrases(pairs: Iterable[tuple[str, Any]]) -> Phrases[Any]:
    phrases: Phrases[Any] = Phrases()
    for phrase, value in pairs:
        phrases.add(phrase.lower(), value)
    return phrases


def _data(name: str) -> str:
    return (files("scenthound.plugins.people") / "data" / name).read_text(encoding="utf-8")


def _rows(name: str) -> Iterator[Sequence[str]]:
    for line in _data(name).splitlines():
        if line and not line.startswith("#"):
            yield [*line.split("\t"), "", ""]


def _values(cell: str) -> tuple[str, ...]:
    return tuple(value.strip() for value in cell.split(";") if value.strip())
