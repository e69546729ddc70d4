"""Find the repeated blocks of a page, and the body of each.

A block is found from its sign: a rating for a review, a date for a post. Signs that lie at the same path of
tags repeat together, and each one's block is the largest element that holds no other of them, except in
replies that are nested inside it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from scenthound.core.dom import Element
from scenthound.plugins.records.values import MAX_ENTRIES, date_in, text_of

MAX_BLOCK_DEPTH = 12  # from a sign up to its block
MAX_PATHS = 8  # the commonest, which are tried
MAX_BODIES = 12  # candidates weighed in one part of a block

_BODY = re.compile(r"content|body|text(?!-)|message|comment|cooked|entry|description")
_NOT_BODY = re.compile(
    r"signature|author|user(?!\S*(?:content|body|text|message|comment))|profile|meta|head|foot|action|title"
    r"|date|info|muted|pagina|pager"
)
_ENTRY = re.compile(r"post|comment|message|reply|review")
_NO_TEXT = ("a", "h1", "h2", "h3", "h4", "h5", "form")

Lineage = list[Element]  # a sign, then its ancestors


@dataclass(frozen=True, slots=True)
class EntryBlock:
    sign: Element
    element: Element
    others: frozenset[Element]  # all blocks of the run, which are no part of this one even if inside it
    body: Element | None = None

    def within(self, root: Element) -> Iterator[Element]:
        """An element and its descendants in this block, in the page's order."""
        stack = [root]
        while stack:
            yield (element := stack.pop())
            children = reversed(element.children)
            stack += (child for child in children if isinstance(child, Element) and child not in self.others)

    def around_body(self) -> list[Element]:
        inside = set(self.within(self.body)) if self.body else set()
        return [element for element in self.within(self.element) if element not in inside][1:]

    def text_of(self, element: Element) -> str:
        return text_of(element, self.others)


def runs_of(signs: Sequence[Element]) -> Iterator[list[EntryBlock]]:
    """The blocks that have a body, for each of the commonest paths."""
    paths: defaultdict[tuple[object, ...], list[Lineage]] = defaultdict(list)
    for lineage in map(_lineage, signs):
        paths[tuple(element.tag for element in lineage[:3])].append(lineage)
        # The third tag differs between a post and a reply, where the second is the block itself.
        paths[tuple(map(_shape, lineage[:2]))].append(lineage)
    distinct = {tuple(lineage[0] for lineage in run): run for run in paths.values()}
    for lineages in sorted(distinct.values(), key=len, reverse=True)[:MAX_PATHS]:
        yield _with_bodies(_blocks(lineages[:MAX_ENTRIES]))


def marks_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''} {element.attr('rel') or ''}".lower()


def _shape(element: Element) -> tuple[str, str]:
    return element.tag, (element.attr("class") or "").partition(" ")[0]


def _lineage(element: Element) -> Lineage:
    above = (
        node for node in element.ancestors if isinstance(node, Element) and node.tag not in ("body", "html")
    )
    return [element, *islice(above, MAX_BLOCK_DEPTH)]


def _blocks(lineages: Sequence[Lineage]) -> list[EntryBlock]:
    if len(lineages) == 1:  # nothing repeats, so only a class name can tell where the entry ends
        sign, *above = lineages[0]
        named = (
            EntryBlock(sign, element, frozenset()) for element in above if _ENTRY.search(marks_of(element))
        )
        return list(islice(filter(_body, named), 1))
    holds = Counter(element for lineage in lineages for element in lineage)
    shared_height = _shared_height(lineages)
    heights = [sum(holds[element] == 1 for element in lineage) - 1 for lineage in lineages]
    if min(heights) < shared_height:  # some blocks hold others
        heights = [shared_height] * len(lineages)
    found = {
        lineage[0]: lineage[height]
        for lineage, height in zip(lineages, heights, strict=True)
        if 0 < height < MAX_BLOCK_DEPTH
    }
    others = frozenset(found.values())
    return [EntryBlock(sign, element, others) for sign, element in found.items()]


def _shared_height(lineages: Sequence[Lineage]) -> int:
    """How far above the signs lie elements of one shape, a different one for each sign."""
    levels = takewhile(lambda level: len(set(level)) == len(level), zip(*lineages, strict=False))
    return max(
        (height for height, level in enumerate(levels) if len(set(map(_shape, level))) == 1), default=0
    )


def _with_bodies(blocks: Sequence[EntryBlock]) -> list[EntryBlock]:
    """Where most bodies lie at one place, so does that of a post which is only a link, a picture or "+1"."""
    found = [(block, _body(block)) for block in blocks]
    places = Counter(_place(block, body) for block, body in found if body)
    usual = next((place for place, count in places.items() if count > len(blocks) / 2), None)
    kept = []
    for block, body in found:
        if usual and not (body and _place(block, body) == usual):
            body = next((each for each in block.within(block.element) if _place(block, each) == usual), body)
        if body:
            kept.append(replace(block, body=body))
    return kept


def _place(block: EntryBlock, element: Element) -> tuple[object, ...]:
    """Return what tells an element from the others of its block: its class, or else its position."""
    if element.attr("class") or element == block.element:
        return _shape(element)
    earlier = (node for node in islice(element.previous_siblings, MAX_BODIES) if isinstance(node, Element))
    return element.tag, element.parent == block.element, sum(each.tag == element.tag for each in earlier)


def _body(block: EntryBlock) -> Element | None:
    """The part with the most unlinked text, by preference one that is named as a body."""
    lineage = _lineage(block.sign)
    best, most = None, 0.0
    for holder in lineage[: lineage.index(block.element) + 1]:
        for part in holder.children:
            if (
                not isinstance(part, Element)
                or part in lineage
                or part in block.others
                or part.tag in _NO_TEXT
            ):
                continue
            named = list(islice(filter(_is_named_body, block.within(part)), MAX_BODIES))
            if not named and _NOT_BODY.search(marks_of(part)):
                continue
            body = max(reversed(named or [part]), key=lambda element: _unlinked_chars(block, element))
            weight = _unlinked_chars(block, body) * (50 if named else 1)
            if weight > most and (named or _reads_as_prose(block, body)):
                best, most = body, weight
    return best


def _is_named_body(element: Element) -> bool:
    marks = marks_of(element)
    is_holder = element.tag in ("div", "p", "section", "td", "span", "article", "blockquote")
    return is_holder and _BODY.search(marks) is not None and not _NOT_BODY.search(marks)


def _chars(text: str) -> int:
    return len("".join(text.split()))


def _unlinked_chars(block: EntryBlock, element: Element) -> int:
    """Count the characters outside links and small print."""
    links = (each for each in block.within(element) if each.tag in ("a", "small"))
    return _chars(block.text_of(element)) - sum(_chars(link.text) for link in links)


def _reads_as_prose(block: EntryBlock, element: Element) -> bool:
    """A row of a list of threads or products has a sign too, but the rest is links, counts and prices."""
    text = block.text_of(element)
    if not any(map(str.isalpha, text)) or (len(text) < 25 and date_in(text)):
        return False
    is_byline = re.match(r"\s*(?:\d+\s+\w+\s*$|by\b|\[)", text, re.IGNORECASE)
    return _unlinked_chars(block, element) > 0.7 * _chars(text) and not is_byline
