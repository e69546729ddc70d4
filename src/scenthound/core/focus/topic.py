"""The topic as the user stated it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import msgspec

from scenthound.core.focus import word_table
from scenthound.core.focus.encoder import Encoder, encoder_for
from scenthound.core.focus.languages import UNKNOWN, parse_language, plain_code
from scenthound.core.focus.stopwords import stop_words
from scenthound.core.focus.subjects import MAX_SUBJECTS, Subject, statements_of, subjects_of
from scenthound.core.focus.terms import MAX_PHRASE_WORDS, Terms, words
from scenthound.core.urls import host_of
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings

VERSION = 1  # raise it when stored features or models change, and they are made again from the text
MAX_RELATED = 500  # the terms that a vocabulary may add, the closest first
# What a term is worth, next to the one that it is related to. A narrower term is always on topic.
_WORTH = {"synonym": 1.0, "narrower": 1.0, "broader": 0.3}
_CONVERSE = {"synonym": "synonym", "narrower": "broader", "broader": "narrower"}
_LEAST_PREFIX = 4  # letters of a word that name a site by its beginning, as Postgres does postgresql.org


class Topic(msgspec.Struct, frozen=True):
    description: str = ""
    keywords: Mapping[str, float] = {}
    related: Mapping[str, float] = {}  # from a vocabulary
    languages: tuple[str, ...] = ()  # the wanted ones; with none, any
    has_examples: bool = False
    embed: str | None = None  # the name of a sentence model
    sites: Mapping[str, str] = {}  # the seeds' hosts that the topic names, each with the word that does
    version: int = 0

    @classmethod
    def of(cls, settings: Settings, relations: Iterable[tuple[str, str, str]] = ()) -> "Topic":
        """A relation is a term, another, and what the other is to it: synonym, broader or narrower."""
        languages = tuple(dict.fromkeys(map(parse_language, settings.languages)))
        topic = cls(settings.topic, settings.keywords, {}, languages, bool(settings.examples), settings.embed)
        topic._check()
        topic = msgspec.structs.replace(topic, sites=topic._named_sites(settings.seeds), version=VERSION)
        relations = list(relations)
        return msgspec.structs.replace(topic, related=topic._related(relations)) if relations else topic

    @property
    def main_language(self) -> str:
        return self.languages[0] if self.languages else "en"

    @property
    def wanted(self) -> list[str]:
        """The description, and the keywords that count for the topic."""
        return Subject(self.description, self.keywords).wanted

    @property
    def stores_features(self) -> bool:
        """Whether more than its terms is stored of a page."""
        return bool(self.version and (self.description or self.keywords or self.has_examples))

    @property
    def has_table(self) -> bool:
        """Whether the word table can read the topic."""
        return self.stores_features and self.main_language == word_table.LANGUAGE

    def subjects(self) -> list[Subject]:
        return subjects_of(self.description, self.keywords, self.main_language)

    def encoder(self, language: str) -> Encoder | None:
        has_table = self.has_table and language == word_table.LANGUAGE
        return encoder_for(has_table=has_table, model=self.embed if self.stores_features else None)

    def admits(self, language: str) -> bool:
        return not self.languages or language == UNKNOWN or plain_code(language) in self.languages

    def terms(self, language: str = UNKNOWN) -> Terms:
        """The codes of a language's words. A text of unknown language is read as one of the topic's."""
        language = self.main_language if language == UNKNOWN else plain_code(language)
        return _terms(language, self.main_language, self.description, (*self.keywords, *self.related))

    def _named_sites(self, seeds: Iterable[str]) -> dict[str, str]:
        """Only the seeds' hosts count, or the crawl would favour domains that are stuffed with keywords."""
        said = sorted(set(words(" ".join(self.wanted))) - stop_words(self.main_language))
        return {
            host: word
            for host in (dict.fromkeys(map(host_of, seeds)) if said else ())
            for label in re.split(r"[.-]", host.rpartition(".")[0])
            for word in said
            if label == word or (len(word) >= _LEAST_PREFIX and label.startswith(word))
        }

    def _check(self) -> None:
        if self.wanted and not any(map(self.terms().of, self.wanted)):
            said = ", ".join(map(repr, self.wanted))[:200]
            raise ScenthoundError(
                f"The topic {said} has no word that a page could match: stop words, single letters and "
                "punctuation do not count. Give it a few nouns."
            )
        if self.keywords and not self.wanted and not self.has_examples:
            raise ScenthoundError(
                "No keyword has a positive weight, so nothing is wanted. Add one, or a --topic or --example."
            )
        if self.embed and not self.wanted and not self.has_examples:
            raise ScenthoundError(
                "--embed compares pages and links with the topic. Add a --topic or --keyword."
            )
        if (count := len(statements_of(self.description))) > MAX_SUBJECTS:
            raise ScenthoundError(
                f"The topic has {count} subjects, and the limit is {MAX_SUBJECTS}. Join related ones in one "
                "sentence, or give them as keywords."
            )

    def _related(self, relations: list[tuple[str, str, str]]) -> dict[str, float]:
        """What the vocabulary relates to the topic's words. Only synonyms and narrower terms lead further."""
        terms = self.terms()
        links: dict[tuple[int, ...], list[tuple[str, str]]] = defaultdict(list)
        for term, other, kind in relations:
            links[tuple(terms.of(term))].append((other, kind))
            links[tuple(terms.of(other))].append((term, _CONVERSE[kind]))
        links.pop((), None)
        said = terms.of(self.description)
        runs = (said[at : at + size] for at in range(len(said)) for size in range(1, MAX_PHRASE_WORDS + 1))
        worth = {tuple(run): 1.0 for run in runs}
        worth |= {tuple(terms.of(keyword)): weight for keyword, weight in self.keywords.items()}
        queue, related = [key for key in worth if key in links], {}
        if not queue:
            raise ScenthoundError(
                "No term of the vocabulary is in the topic. Name one of its terms with --topic or --keyword."
            )
        for key in queue:
            for other, kind in links[key]:
                is_wider_ban = kind == "broader" and worth[key] < 0
                if (found := tuple(terms.of(other))) not in worth and not is_wider_ban:
                    worth[found] = related[other] = worth[key] * _WORTH[kind]
                    queue += [found] * (kind != "broader")
        return dict(sorted(related.items(), key=lambda pair: -abs(pair[1]))[:MAX_RELATED])


@lru_cache(maxsize=16)
def _terms(language: str, main_language: str, description: str, keywords: tuple[str, ...]) -> Terms:
    """The words already coded outlive the model, which is replaced many times in a crawl."""
    return Terms(language, [description, *keywords], keywords, quoted=main_language)
