"""Static embeddings of English text, from a table that ships with the package and needs NumPy alone.

The table has a direction and a weight for each WordPiece token. A text's embedding is the weighted sum
of its tokens' directions, so word order counts for nothing. `tools/make_word_table.py` distils the
table from all-MiniLM-L6-v2; `word_table.LICENSE` has the credit and the licence.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from scenthound.core.focus.stopwords import stop_words
from scenthound.core.focus.terms import MAX_CACHED_WORDS, Floats, spellings

PATH = Path(__file__).with_suffix(".npz")
LANGUAGE = "en"
DIMENSIONS = 256
MAX_WORD_CHARS = 30  # a longer run of letters is an identifier or a hash, and is skipped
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
        ids: list[int] = []
        shares: list[float] = []
        ends = []
        for text in texts:
            for tokens, count in Counter(map(self._tokens, spellings(text))).items():
                if tokens:
                    ids += tokens
                    shares += [(1 + math.log(count)) / math.sqrt(len(tokens))] * len(tokens)
            ends.append(len(ids))
        index = np.array(ids, np.intp)
        directions = self._directions[index].astype(np.float32)
        weights = self._scales[index] * np.array(shares, np.float32)
        for row, start, end in zip(rows, [0, *ends], ends, strict=False):
            np.dot(weights[start:end], directions[start:end], out=row)

    def _tokenize(self, spelling: str) -> tuple[int, ...]:
        plain = unicodedata.normalize("NFKD", spelling).encode("ascii", "ignore").decode()
        words = _HUMP.sub(" ", plain).lower().split()
        return tuple(token for word in words if self._counts(word) for token in self.word_pieces(word))

    def _counts(self, word: str) -> bool:
        return 1 < len(word) < MAX_WORD_CHARS and not word.isdigit() and word not in self._stop_words

    def word_pieces(self, word: str) -> list[int]:
        """Split a word as BERT does, into the longest known token at each step."""
        pieces, start = [], 0
        while start < len(word):
            prefix = "##" if start else ""
            end = next(
                (end for end in range(len(word), start, -1) if prefix + word[start:end] in self._ids), 0
            )
            if not end:
                return []
            pieces.append(self._ids[prefix + word[start:end]])
            start = end
        return pieces


@cache
def load() -> WordTable:
    return WordTable()


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    scaled: Floats = rows / np.sqrt(np.einsum("...i,...i", rows, rows)).clip(min=1e-9)[..., None]
    return scaled
