"""What a page classifier is, and what it is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from scenthound.core.dom import Tree

MAX_TAG_CHARS = 50_000
TAGS = {
    "heading": ("h1", "h2", "h3", "h4", "h5", "h6"),
    "anchor": ("a",),
    "emphasis": ("b", "strong", "i", "em"),
    "item": ("li", "dt", "dd"),
}


@dataclass(frozen=True, slots=True)
class Sample:
    """A page that is to be judged."""

    url: str
    title: str
    text: str  # the main text
    tags: Mapping[str, str] = field(default_factory=dict)  # of HTML: its heading, anchor, emphasis, item text


Classifier = Callable[[Sample], float]
"""Gives a page's relevance, from 0 to 1. From 0.5 it is on topic."""


def tags_of(tree: Tree) -> dict[str, str]:
    return {name: _text_in(tree, elements) for name, elements in TAGS.items()}


def checked_relevance(value: float) -> float:
    if not 0 <= (relevance := float(value)) <= 1:
        raise ValueError(f"A relevance must be from 0 to 1, and this one is {relevance}.")
    return relevance


def _text_in(tree: Tree, elements: tuple[str, ...]) -> str:
    texts, size = [], 0
    for element in tree.iter_elements(elements):
        texts.append(element.text)
        size += len(texts[-1]) + 1
        if size > MAX_TAG_CHARS:
            break
    return " ".join(texts)[:MAX_TAG_CHARS]
