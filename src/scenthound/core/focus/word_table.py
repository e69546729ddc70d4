"""Static embeddings of English text, from a table that ships with the package and needs NumPy alone.

The table has a direction and a weight for each WordPiece token. A text's embedding is the weighted sum
of its tokens' directions, so word order counts for nothing. `tools/make_word_table.py` distils the
table from all-MiniLM-L6-v2; `word_table.LICENSE` has the credit and the licence.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from scenthound.core.focus.stopwords import stop_words
from scenthound.core.focus.terms import Floats, spellings

PATH = Path(__file__).with_suffix(".npz")
LANGUAGE = "en"
DIMENSIONS = 256
MAX_WORD_CHARS = 30  # a longer run of letters is an identifier or a hash, and is skipped
MAX_CACHED_WORDS = 50_000
_TEXTS_AT_ONCE = 200  # bounds the memory of one call
_FULL_WEIGHT = 0.25  # of a token that names a subject. "birds" has 0.34, and "kinds" 0.14.
_NAME_IMPORTANCE = 1.3  # of a word that is no single token, which is mostly a name or a technical term
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")  # in a name such as ArcticTern


class WordTable:
    def __init__(self) -> None:
        with np.load(PATH) as arrays:
            self._ids = {token: at for at, token in enumerate(bytes(arrays["tokens"]).decode().split())}
            self._directions, self._weights = arrays["directions"], arrays["weights"].astype(np.float32)
        squares = np.einsum("ij,ij->i", self._directions, self._directions, dtype=np.int32)
        self._lengths = np.sqrt(squares, dtype=np.float32)
        self._scales = self._weights / self._lengths
        self._stop_words = stop_words(LANGUAGE)
        self._tokens = lru_cache(MAX_CACHED_WORDS)(self._tokenize)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a row of length 1 for each text, or a row of zeros if it has no known word.

        The dot product of two rows is near 0.1 for unrelated texts, and over 0.3 for texts on one subject.
        """
        rows = np.zeros((len(texts), DIMENSIONS), np.float32)
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            self._add_up(texts[at : at + _TEXTS_AT_ONCE], rows[at:])
        return unit_rows(rows)

    def importance(self, word: str) -> float:
        """Return how much a word says about a subject: 1 for a typical noun, and near 0 for filler."""
        tokens = self._tokens(word)
        return (
            min(float(self._weights[tokens[0]]) / _FULL_WEIGHT, 1) if len(tokens) == 1 else _NAME_IMPORTANCE
        )

    def closest(self, text: str, vectors: Floats) -> Floats:
        """Return, for each vector, its highest cosine with any token of the text, and at least 0."""
        ids = [token for word in spellings(text) for token in self._tokens(word)]
        cosines: Floats = vectors @ self._directions[ids].T / self._lengths[ids]
        return cosines.max(axis=1, initial=0)  # type: ignore[no-any-return]

    def _add_up(self, texts: Sequence[str], rows: Floats) -> None:
        """A word weighs `1 + ln(count)`, and each of its tokens that over the root of their number."""
        counted = [Counter(map(self._tokens, spellings(text))) for text in texts]
        found = list(chain.from_iterable(counted))
        sizes = np.fromiter(map(len, found), np.intp, len(found))
        counts = np.fromiter(chain.from_iterable(map(dict.values, counted)), np.float32, len(found))
        ids = np.fromiter(chain.from_iterable(found), np.intp)
        shares = (1 + np.log(counts)) / np.sqrt(np.maximum(sizes, 1), dtype=np.float32)
        weights, directions = (
            self._scales[ids] * shares.repeat(sizes),
            self._directions[ids].astype(np.float32),
        )
        ends = list(accumulate(sum(map(len, each)) for each in counted))
        for row, start, end in zip(rows, [0, *ends], ends, strict=False):
            np.dot(weights[start:end], directions[start:end], out=row)

    def _tokenize(self, spelling: str) -> tuple[int, ...]:
        if not spelling.isascii():
            spelling = unicodedata.normalize("NFKD", spelling).encode("ascii", "ignore").decode()
        if spelling[1:].islower():
            return self._counted_pieces(spelling.lower())
        return tuple(chain.from_iterable(map(self._counted_pieces, _HUMP.sub(" ", spelling).lower().split())))

    def _counted_pieces(self, word: str) -> tuple[int, ...]:
        counts = 1 < len(word) < MAX_WORD_CHARS and not word.isdigit() and word not in self._stop_words
        return self.word_pieces(word) if counts else ()

    def word_pieces(self, word: str) -> tuple[int, ...]:
        """Split a word as BERT does, into the longest known token at each step."""
        pieces, rest = [], word
        while rest != "##":
            end = len(rest)
            while end and rest[:end] not in self._ids:
                end -= 1
            if not end:
                return ()
            pieces.append(self._ids[rest[:end]])
            rest = f"##{rest[end:]}"
        return tuple(pieces)


@cache
def load() -> WordTable:
    return WordTable()


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    scaled: Floats = rows / np.sqrt(np.einsum("...i,...i", rows, rows)).clip(min=1e-9)[..., None]
    return scaled
