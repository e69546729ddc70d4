"""Tag, archive and index pages, whose text is the titles and excerpts of the pages that they link to.

`entries_in` finds a page's entries from its own text and links. Whether the page says anything of its
own can be told only once the linked pages are stored, by `only_repeats`.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import pairwise

from scenthound.records import IndexEntry

MAX_OWN_WORDS = 40  # a heading, a count and a line of introduction
MAX_OWN_SHARE = 0.1  # of the words, besides those
_MAX_WORDS_BEFORE = 80  # the first entry
_MAX_LINE_CHARS = 300
_MAX_EXCERPT_CHARS = 700
_SENTENCE_WORDS = 12  # a shorter line is a label, a byline or a date
_PROBE_WORDS = 5
_WORD = re.compile(r"[^\W\d_]+")


def may_have_entries(text: str, headlines: Iterable[str]) -> bool:
    """A quick test, which most pages fail: the lines are short, or a linked heading comes early."""
    start = text[: 8 * _MAX_WORDS_BEFORE + _MAX_LINE_CHARS]
    return len(text) < 100 * (text.count("\n") + 1) or any(each and each in start for each in headlines)


def entries_in(text: str, anchors: Iterable[tuple[str, int]]) -> list[IndexEntry]:
    """The entries of a page, given the text and the target of its links, or none if it is no index page."""
    by_edge: dict[str, list[tuple[str, int]]] = {}  # under their first and their last word
    for anchor, target in anchors:
        for word in {anchor.partition(" ")[0], anchor.rpartition(" ")[2]} if anchor else ():
            by_edge.setdefault(word, []).append((anchor, target))
    entries, words_before = list[IndexEntry](), 0
    for number, line in enumerate(text.split("\n")):
        if named := len(line) <= _MAX_LINE_CHARS and _named_by(line, by_edge):
            entries.append(IndexEntry(number, named[1], named[0]))
        elif not entries and (words_before := words_before + line.count(" ") + 1) > _MAX_WORDS_BEFORE:
            break
    return entries


def _named_by(line: str, by_edge: dict[str, list[tuple[str, int]]]) -> tuple[str, int] | None:
    """The longest link that opens or closes a line, unless it is a small part of it."""
    near = [*by_edge.get(line.partition(" ")[0], ())[:200], *by_edge.get(line.rpartition(" ")[2], ())[:200]]
    fitting = (link for link in near if line.startswith(link[0]) or line.endswith(link[0]))
    best = max(fitting, key=lambda link: len(link[0]), default=None)
    return best if best and 3 * len(best[0]) >= len(line) else None


def is_list(text: str, entries: Sequence[IndexEntry]) -> bool:
    """Whether entries run through the whole text. One that is followed by an article's length does not."""
    starts = [entry.line for entry in entries]
    lines = text.split("\n") if entries else []
    parts = (lines[start:end] for start, end in pairwise([*starts, len(lines)]))
    return bool(entries) and all(sum(map(len, part)) <= _MAX_EXCERPT_CHARS for part in parts)


def only_repeats(
    text: str, entries: Sequence[IndexEntry], stored: Container[int], text_of: Callable[[int], str]
) -> bool:
    """Whether nearly all that a page says is said by the stored pages that it links to.

    `text_of` gives the title and text of a stored page, and is called only where that is needed.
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
            said = " ".join(_WORD.findall(text_of(entry.target).lower())) if any(lines) else ""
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
    """The introduction and then each entry, with the words of its lines, less the link."""
    yield None, [_WORD.findall(line) for line in lines[: entries[0].line]]
    for entry, end in zip(entries, [*(each.line for each in entries[1:]), len(lines)], strict=True):
        own = "\n".join(lines[entry.line : end]).replace(entry.anchor.lower(), "", 1)
        yield entry, [_WORD.findall(line) for line in own.split("\n")]


def _anchor_words(entry: IndexEntry) -> int:
    return entry.anchor.count(" ") + 1


def _is_short(words: list[str]) -> bool:
    return len(words) < _SENTENCE_WORDS


def _new_words(words: list[str], said: str) -> int:
    """An excerpt may be cut short, or run several blocks together, so it is compared in pieces."""
    size = 1 if _is_short(words) else _PROBE_WORDS
    pieces = [words[at : at + size] for at in range(0, len(words), size)]
    new = sum(len(piece) for piece in pieces if " ".join(piece) not in said)
    return new if size == 1 or 2 * new > len(words) else 0
