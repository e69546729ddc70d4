"""Whether a page's text is about the subjects that a listing of changes is filtered by."""

from scenthound.core.focus.terms import Terms
from scenthound.errors import ScenthoundError


class Subjects:
    """Subjects separated by commas. A text matches if it has all the words of one, in any inflection."""

    def __init__(self, typed: str) -> None:
        self._subjects = typed.split(",")
        self._by_language: dict[str, tuple[Terms, list[set[int]]]] = {}
        if not any(map(Terms("und", self._subjects, quoted="und").of, self._subjects)):
            raise ScenthoundError(f"The topic {typed!r} has no word to look for. Give one such as 'terns'.")

    def match(self, text: str, language: str) -> bool:
        if language not in self._by_language:
            terms = Terms(language, self._subjects, quoted=language)
            self._by_language[language] = terms, [set(terms.of(subject)) for subject in self._subjects]
        terms, subjects = self._by_language[language]
        found = set(terms.of(text))
        return any(words and words <= found for words in subjects)
