"""Text as a sparse vector of hashed, stemmed terms.

Every word has a code. A code below `DIMENSIONS` is a term. Stop words, numbers and single letters have
higher codes: they count for nothing alone, but are part of phrases such as "vitamin A".
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from scenthound.core.focus.stopwords import stop_words
from scenthound.core.scanning import EXACT_BYTES, ScannedWords, oddities, word_edges

DIMENSIONS = 2**19
MAX_CHARS = 60_000  # a page's subject is plain long before this
MAX_CACHED_WORDS = 20_000
MAX_PHRASE_WORDS = 8
MAX_ACRONYM_CHARS = 5  # a longer word in capitals is unlikely to be another word in lower case

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

# A packed term has its count in the lowest bits, then where else it stands, then its code.
_MAX_COUNT, _CODE_SHIFT = (1 << 10) - 1, 13
_IN_HEADING, _IN_OPENING, _IN_ADDRESS = 1 << 10, 1 << 11, 1 << 12
_HEADING_GAIN, _OPENING_GAIN, _FILING_GAIN = 1.5, 0.15, 0.7
_OPENING_WORDS = 65
_TERMS_PER_MENTION = 250  # a term that comes this often in a long text is half as prominent as can be
_FEW_MARKS = 30  # so many scans for one character each are quicker than a pattern
_SIGNED_NAMES = ((b"+", b"C++", b"Cpp"), (b"#", b"C#", b"Csharp"))
_LONG_BYTES, _SLOT_BITS, _CODE_MASK = 1000, 17, 4 * DIMENSIONS - 1
_BREAK, _BREAK_CODE = b"\xff", 2 * DIMENSIONS  # between texts: no UTF-8 has this byte
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_PUNCTUATION = re.compile(
    "[\x80-\xbf×÷\u060c\u061b\u061f\u0964\u2000-\u2bff\u3000-\u303f\ufeff-\uff0f\uff1a-\uff20\U0001f000-\U0001faff]"
)


def _spaced(text: str) -> bytes:
    """Return the text with only spaces between its words. Splitting bytes is far quicker than a pattern."""
    text = text[:MAX_CHARS]
    if not text.isascii():
        odd = oddities(text)
        if len(marks := set(_PUNCTUATION.findall(odd))) > _FEW_MARKS:
            text = _PUNCTUATION.sub(" ", text)
        for mark in marks if len(marks) <= _FEW_MARKS else ():
            text = text.replace(mark, " ")
        if _UNSPACED_RUN.search(odd):
            text = _UNSPACED_RUN.sub(_pairs, text)
    data = text.encode(errors="replace")
    for sign, name, spelled in _SIGNED_NAMES:
        data = data.replace(name, spelled) if sign in data else data
    return data.translate(_SPACED)


def _pairs(run: re.Match[str]) -> str:
    """Where a script marks no words, each pair of characters stands for one."""
    return f" {' '.join(run[0][at : at + 2] for at in range(max(len(run[0]) - 1, 1)))} "


def spellings(text: str) -> list[str]:
    return _spaced(text).decode().split()


def words(text: str) -> list[str]:
    return [word.lower() for word in spellings(text) if len(word) > 1 and not word.isdigit()]


class Terms(dict[bytes, int]):
    """The codes of one language's words.

    A topic's `expressions` say which words keep their case or digits, and its `phrases` which runs of
    words get a term of their own. `quoted` is the topic's language, whose stop words never count.
    """

    def __init__(
        self,
        language: str = "en",
        expressions: Iterable[str] = (),
        phrases: Iterable[str] = (),
        *,
        quoted: str = "en",
    ) -> None:
        self.language = language
        try:
            self._stem = Stemmer.Stemmer(language, 0).stemWord
        except KeyError:
            self._stem = str
        self._stop_words = stop_words(language) | stop_words(quoted)
        self._slots = np.zeros(1 << _SLOT_BITS, np.int64)  # a word's hash, ending in its code
        self._acronyms: set[str] = set()
        self._literals: set[str] = set()
        for expression in expressions:
            self._note(expression)
        runs = [run for phrase in phrases if 1 < len(run := self.codes(phrase)) <= MAX_PHRASE_WORDS]
        self._phrase_keys = np.unique([_keys(run, len(run))[0] for run in runs])
        self._phrase_lengths = {len(run) for run in runs}

    def _note(self, expression: str) -> None:
        parts = spellings(expression)
        if len(parts) == 1 or not expression.isupper():  # several words in capitals are only loud
            named = (
                part for part in parts if len(parts) == 1 or part not in ("A", "I")
            )  # as in "written in C"
            self._acronyms |= {part for part in named if part.isupper() and len(part) <= MAX_ACRONYM_CHARS}
        self._literals |= {
            part.casefold() for part in parts if not part.isalpha() and (len(parts) == 1 or len(part) > 3)
        }

    def __missing__(self, spelling: bytes) -> int:
        if len(self) > MAX_CACHED_WORDS:
            self.clear()
        code = self[spelling] = _BREAK_CODE if spelling == _BREAK else self._code(spelling.decode())
        return code

    def _code(self, word: str) -> int:
        if (acronym := word.removesuffix("s") if len(word) > 2 else word) in self._acronyms:
            return _hashed(acronym)
        word = word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).lower()
        if word in self._literals:
            return _hashed(word)
        letters = word.strip("0123456789")
        if letters in self._stop_words or (len(letters) < 2 and not _UNSPACED_RUN.match(letters)):
            return DIMENSIONS + _hashed(word)
        return _hashed(self._stem(letters))

    def codes(self, text: str) -> Integers:
        return self._codes(_spaced(text))

    def _codes(self, spaced: bytes) -> Integers:
        if len(spaced) > _LONG_BYTES:
            return self._codes_by_hash(b" " + spaced + b" " * 7)
        parts = spaced.split()
        return np.fromiter(map(self.__getitem__, parts), np.int64, len(parts))

    def _codes_by_hash(self, data: bytes) -> Integers:
        """A table in front of the dictionary, which is too large for the processor's cache."""
        edges = word_edges(np.frombuffer(data, np.uint8))
        starts, ends = edges[::2], edges[1::2]
        scanned = ScannedWords.of(data, starts, ends)
        hashes = scanned.hashes.view(np.int64)
        slots, checks = hashes >> (64 - _SLOT_BITS), hashes & ~_CODE_MASK
        codes: Integers = self._slots[slots] ^ checks
        (missed,) = ((codes & ~_CODE_MASK != 0) | (scanned.lengths > EXACT_BYTES)).nonzero()
        bounds = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        codes[missed] = [self[data[start:end]] for start, end in bounds]
        self._slots[slots[missed]] = checks[missed] | codes[missed]
        return codes

    def of(self, text: str) -> list[int]:
        """Return the terms of a text's single words."""
        return [code for code in self.codes(text).tolist() if code < DIMENSIONS]

    def of_phrase(self, phrase: str) -> int | None:
        run = self.codes(phrase)
        return int(_keys(run, len(run))[0] % DIMENSIONS) if 1 < len(run) <= MAX_PHRASE_WORDS else None

    def with_acronyms(self, path: str) -> str:
        """Return a URL's path, where all is in lower case, with the topic's acronyms in capitals again."""
        if not self._acronyms:
            return path
        return " ".join(
            word.upper() if word.upper() in self._acronyms and word not in self._stop_words else word
            for word in spellings(path)
        )

    def _found(self, codes: Integers) -> tuple[Integers, Integers]:
        """Return where each term, of a word or of a phrase, begins; and the terms."""
        places = [np.flatnonzero(codes < DIMENSIONS)]
        terms = [codes[places[0]]]
        for length in self._phrase_lengths:
            keys = _keys(codes, length)
            nearest = self._phrase_keys.take(self._phrase_keys.searchsorted(keys), mode="clip")
            places.append(np.flatnonzero(nearest == keys))
            terms.append(keys[places[-1]] % DIMENSIONS)
        return np.concatenate(places), np.concatenate(terms)

    def pack(self, text: str, heading: str = "", address: str = "") -> bytes:
        """Return the language, then the text's terms with their counts and places, in four bytes each.

        The heading and the address only mark terms that the text has too, so stuffing them gains nothing.
        """
        places, found = self._found(self.codes(text))
        headed, addressed = (self._found(self.codes(each))[1] for each in (heading, address))
        terms, counts = np.unique(found if len(found) else headed, return_counts=True)
        cells = terms << _CODE_SHIFT | np.minimum(counts, _MAX_COUNT)
        if len(terms):
            cells[terms.searchsorted(found[places < _OPENING_WORDS])] |= _IN_OPENING
            for marked, place in ((headed, _IN_HEADING), (addressed, _IN_ADDRESS)):
                at = np.minimum(terms.searchsorted(marked), len(terms) - 1)
                cells[at[terms[at] == marked]] |= place
        return self.language.encode()[:4].ljust(4) + bytes(cells.astype("<u4"))

    def vectors(self, texts: Sequence[str]) -> "Vectors":
        """Return the vectors of many short texts at once."""
        codes = self._codes((b" " + _BREAK + b" ").join(map(_spaced, texts)))
        places, terms = self._found(codes)
        rows = np.cumsum(codes == _BREAK_CODE)[places]
        cells, counts = np.unique(rows * DIMENSIONS + terms, return_counts=True)
        return Vectors.weigh(
            [self.language] * len(texts), cells // DIMENSIONS, cells % DIMENSIONS, 1 + np.log(counts)
        )


def language_in(packed: bytes) -> str:
    return packed[:4].decode().rstrip()


def _hashed(word: str) -> int:
    return zlib.crc32(word.encode()) % DIMENSIONS


def _keys(codes: Integers, length: int) -> Integers:
    """Return a 64-bit hash of each run of this many codes."""
    count = max(len(codes) - length + 1, 0)
    keys = codes[:count] + length
    for step in range(1, length):
        keys = keys * 0x9E3779B1 + codes[step : step + count]
    return keys


class Vectors(NamedTuple):
    """Several texts, each of length 1, with a term weighing `1 + ln(count)`."""

    size: int
    languages: Sequence[str]
    rows: Integers
    terms: Integers
    weights: Floats
    prominences: Floats
    dimensions: int = DIMENSIONS

    @classmethod
    def unpack(cls, packed: Sequence[bytes]) -> "Vectors":
        cells = np.frombuffer(b"".join(each[4:] for each in packed), "<u4")
        rows = np.repeat(np.arange(len(packed)), np.array([len(each) // 4 - 1 for each in packed], np.intp))
        weights = 1 + np.log(cells & _MAX_COUNT, dtype=np.float64)
        weights[cells & _IN_HEADING != 0] *= _HEADING_GAIN
        terms = (cells >> _CODE_SHIFT).astype(np.intp)
        vectors = cls.weigh(list(map(language_in, packed)), rows, terms, weights)
        return vectors._replace(prominences=_prominences(cells, rows))

    @classmethod
    def weigh(cls, languages: Sequence[str], rows: Integers, terms: Integers, weights: Floats) -> "Vectors":
        size = len(languages)
        weights = weights / np.sqrt(np.bincount(rows, weights**2, size))[rows]
        return cls(size, languages, rows, terms, weights, weights)

    def dot(self, dense: Floats) -> Floats:
        return np.bincount(self.rows, self.weights * dense[self.terms], self.size).astype(np.float64)

    def match(self, dense: Floats) -> Floats:
        """Like `dot`, but by prominence, so that many of the terms count for more than one many times."""
        return np.bincount(self.rows, self.prominences * dense[self.terms], self.size).astype(np.float64)

    def total(self, shares: Floats) -> Floats:
        """Return the dense sum of the texts, each multiplied by its share."""
        return np.bincount(self.terms, self.weights * shares[self.rows], self.dimensions).astype(np.float64)


def _prominences(cells: Integers, rows: Integers) -> Floats:
    """How plainly a text is about each term. A count saturates as in BM25, the sooner the shorter the text.

    A term gains by standing in the opening words. It gains more by standing in the address and not in
    the heading, for then the site has filed the page under it.
    """
    counts = (cells & _MAX_COUNT).astype(np.float64)
    halves = 0.5 + np.bincount(rows, counts)[rows] / _TERMS_PER_MENTION
    is_filed = cells & (_IN_ADDRESS | _IN_HEADING) == _IN_ADDRESS
    gains = _OPENING_GAIN * (cells & _IN_OPENING != 0) + _FILING_GAIN * is_filed
    prominences: Floats = counts / (counts + halves) + gains
    return prominences


def inner(one: Floats, other: Floats) -> float:
    """The dot product. For long vectors `@` wakes a thread on every core, which costs more than it saves."""
    return float(np.einsum("i,i", one, other))


def unit(dense: Floats) -> Floats:
    length = inner(dense, dense) ** 0.5
    return dense / length if length else dense
