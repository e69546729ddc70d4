"""Queries on the index's term dictionary: inflections, document frequencies and spelling corrections."""

import math
from collections import Counter
from contextlib import suppress
from functools import cached_property

import Stemmer
from tantivy import Query, Searcher

from scenthound.plugins.search.schema import SCHEMA, stored_at
from scenthound.plugins.search.syntax import usual_edits
from scenthound.plugins.search.words import article_forms, is_within, shared_start, terms_of

_MAX_FORMS = 8
_MIN_STEM_CHARS = 3
_FORM_CANDIDATES = 400
_MIN_LANGUAGE_SHARE = 0.05  # a rarer language's stemmer would mostly join words that do not belong together
_SPELLINGS, _SPELLING_SAMPLE_PAGES = 3, 10
_SAMPLE_CHARS = 200_000
_DISTINCTIVE_TERMS = 20


class TermDictionary:
    def __init__(self, searcher: Searcher, language: str | None = None) -> None:
        self._searcher = searcher
        self._language = language

    def frequency(self, term: str) -> int:
        """Return about how many pages have a term."""
        return max(self._searcher.doc_freq(field, term) for field in ("text", "title"))

    def idf(self, term: str, field: str = "text") -> float:
        """Return BM25's inverse document frequency."""
        pages = self._searcher.doc_freq(field, term)
        return math.log(1 + (max(self._searcher.num_docs - pages, 0) + 0.5) / (pages + 0.5))

    def completions(self, prefix: str, limit: int) -> list[str]:
        """Return the commonest terms with a prefix."""
        found = (self._searcher.terms_with_prefix(field, prefix, limit=limit) for field in ("text", "title"))
        return list(dict.fromkeys(term for terms in found for term, _ in terms))

    def numbers(self, term: str) -> list[str]:
        """Return a term, its regular singular or plural, and its Arabic forms with and without "the".

        Only forms that a page has are given.
        """
        forms = []
        if len(term) >= _MIN_STEM_CHARS and term.isalpha():
            forms = [term + "s", term + "es", term.removesuffix("s"), term.removesuffix("es")]
            forms += [term[:-1] + "ies", term[:-3] + "y"]
        # English's stemmer tells "boxes" and "box" from "news" and "new".
        stem = Stemmer.Stemmer("en", 0).stemWord
        kin = (form for form in forms if stem(form) == stem(term) and self.frequency(form))
        return list(dict.fromkeys([term, *kin, *filter(self.frequency, article_forms(term))]))

    def forms(self, term: str) -> list[str]:
        """Return a term, and the commonest terms with its stem in one of the collection's languages."""
        forms = self.numbers(term)
        for stemmer in self._stemmers:
            stem = stemmer.stemWord(term)
            start = shared_start([stem, term])
            if len(start) >= _MIN_STEM_CHARS:
                candidates = self.completions(start, _FORM_CANDIDATES)
                forms += [candidate for candidate in candidates if stemmer.stemWord(candidate) == stem]
        return list(dict.fromkeys(forms))[:_MAX_FORMS]

    @cached_property
    def _stemmers(self) -> list[Stemmer.Stemmer]:
        floor = _MIN_LANGUAGE_SHARE * self._searcher.num_docs
        common = [code for code, pages in self._searcher.terms_with_prefix("language", "") if pages >= floor]
        stemmers = []
        for code in [self._language] if self._language else dict.fromkeys([*common, "en"]):
            with suppress(KeyError):  # Snowball does not know every language
                stemmers.append(Stemmer.Stemmer(code, 0))
        return stemmers

    def spellings(self, term: str) -> list[str]:
        """Return a few of the closest other terms, the commonest first.

        Tantivy tells which pages hold a close term, but not which term, so a few of them are read.
        """
        for edits in range(1, usual_edits(term) + 1):
            for field in ("text", "title"):
                query = Query.fuzzy_term_query(SCHEMA, field, term, edits)
                terms: set[str] = set()
                for _, address in self._searcher.search(query, _SPELLING_SAMPLE_PAGES, count=False).hits:
                    terms.update(terms_of(getattr(stored_at(self._searcher, address), field)[:_SAMPLE_CHARS]))
                if close := sorted(other for other in terms - {term} if is_within(edits, term, other)):
                    return sorted(close, key=self.frequency, reverse=True)[:_SPELLINGS]
        return []

    def distinctive_terms(self, text: str) -> list[str]:
        """Return a text's terms with the highest TF-IDF, among those that another page has too."""
        counts = Counter(terms_of(text[:_SAMPLE_CHARS])).most_common(_FORM_CANDIDATES)
        weights = {
            term: math.sqrt(count) * self.idf(term)
            for term, count in counts
            if not term.isdigit() and self.frequency(term) > 1
        }
        return sorted(weights, key=weights.__getitem__, reverse=True)[:_DISTINCTIVE_TERMS]
