"""Recognise tag, archive and index pages, which only repeat the pages that they link to.

Whether such a page says anything of its own can be told only once the linked pages are stored.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import pairwise

from scenthound.core.values import IndexEntry

MAX_OWN_WORDS = 40  # a heading, a count and a line of introduction
MAX_OWN_SHARE = 0.1  # of the words, besides those
_MAX_EXCERPT_CHARS = 700
_SENTENCE_WORDS = 12  # a shorter line is a label, a byline or a date
_PROBE_WORDS = 5
_WORD = re.compile(r"[^\W\d_]+")
_NO_LETTERS = re.compile(r"[\W\d]+")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
_ASCII_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else ord(" ") for byte in range(256)).lower()


def is_list(text: str, entries: Sequence[IndexEntry]) -> bool:
    """Return whether entries run through the whole text.

    One that is followed by an article's length does not.
    """
    starts = [entry.line for entry in entries]
    lines = text.split("\n") if entries else []
    parts = (lines[start:end] for start, end in pairwise([*starts, len(lines)]))
    return bool(entries) and all(sum(map(len, part)) <= _MAX_EXCERPT_CHARS for part in parts)


def plain_words(text: str) -> str:
    """Return a text's runs of letters, in lower case, with one space between them."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: _NO_LETTERS.sub(" ", run[0]), text.lower())
    return b" ".join(text.encode().translate(_ASCII_LETTERS).split()).decode()


def only_repeats(
    text: str, entries: Sequence[IndexEntry], stored: Container[int], words_of: Callable[[int], str]
) -> bool:
    """Return whether nearly all that a page says is said by the stored pages that it links to.

    `words_of` gives the `plain_words` of a stored page's title and text. It is called only if needed.
    """
    parts = list(_parts(text.lower().split("\n"), entries))
    total = sum(len(words) for _, lines in parts for words in lines) + sum(map(_anchor_words, entries))
    allowed, repeated = MAX_OWN_WORDS + MAX_OWN_SHARE * total, 0
    # A word that several entries have in their short lines is a label of the site's template.
    labels = Counter(
        word for _, lines in parts for word in {w for each in lines if _is_short(each) for w in each}
    )
    own = 0
    for entry, lines in parts:
        if entry and entry.target in stored:
            lines = [[w for w in each if labels[w] < 2] if _is_short(each) else each for each in lines]
            said = words_of(entry.target) if any(lines) else ""
            new = sum(_new_words(words, said) for words in lines)
            own, repeated = own + new, repeated + _anchor_words(entry) + sum(map(len, lines)) - new
        else:
            own += sum(map(len, lines)) + (_anchor_words(entry) if entry else 0)
        if own > allowed:
            return False
    return repeated > own


def _parts(
    lines: list[str], entries: Sequence[IndexEntry]
) -> Iterator[tuple[IndexEntry | None, list[list[str]]]]:
    """Yield the introduction and then each entry, with the words of its lines, less the link."""
    yield None, [_WORD.findall(line) for line in lines[: entries[0].line]]
    for entry, end in zip(entries, [*(each.line for each in entries[1:]), len(lines)], strict=True):
        own = "\n".join(lines[entry.line : end]).replace(entry.anchor.lower(), "", 1)
        yield entry, [_WORD.findall(line) for line in own.split("\n")]


def _anchor_words(entry: IndexEntry) -> int:
    return len(entry.anchor.split())


def _is_short(words: list[str]) -> bool:
    return len(words) < _SENTENCE_WORDS


def _new_words(words: list[str], said: str) -> int:
    """An excerpt may be cut short, or run several blocks together, so it is compared in pieces."""
    size = 1 if _is_short(words) else _PROBE_WORDS
    pieces = [words[at : at + size] for at in range(0, len(words), size)]
    new = sum(len(piece) for piece in pieces if " ".join(piece) not in said)
    return new if size == 1 or 2 * new > len(words) else 0
