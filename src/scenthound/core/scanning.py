"""Two ways to go through a long text without running Python code for each word or character."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EXACT_BYTES = 15  # longer words that differ only in the middle have one hash
ODD = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

_PLAIN = bytes([ord("\n"), *range(0x20, 0x7F)])
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], dtype=np.uint64)


def oddities(text: str) -> str:
    """Return the characters of a text, in order, other than printable ASCII and line feeds."""
    return text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="surrogatepass")


def word_edges(octets: NDArray[np.uint8]) -> Indices:
    """Return where words begin and end, by turns. The text must begin and end with a space."""
    in_word = octets > 0x20
    return np.flatnonzero(in_word[1:] != in_word[:-1]) + 1


class ScannedWords(NamedTuple):
    """Each word is known by its length and its first and last eight bytes."""

    lengths: Indices
    heads: Hashes
    tails: Hashes
    hashes: Hashes

    @classmethod
    def of(cls, data: bytes, starts: Indices, ends: Indices) -> "ScannedWords":
        """`data` must go on for seven bytes after its last word."""
        windows = np.ndarray(len(data) - 7, dtype="<u8", buffer=data, strides=(1,))
        lengths = ends - starts
        kept = _FIRST_BYTES.take(lengths, mode="clip")
        heads, tails = windows[starts] & kept, windows[np.maximum(starts, ends - 8)] & kept
        hashes = heads * ODD + (tails >> np.uint64(1)) + lengths.astype(np.uint64)
        for shift in (32, 29):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= ODD
        return cls(lengths, heads, tails, hashes)
