"""Text, dates and ratings as pages write them."""

import re
from collections.abc import Container

from scenthound.core.dom import Element, Node, Text
from scenthound.core.extract import dates

Fields = dict[str, str | float | list[str] | None]

MAX_ENTRIES = 5000  # on one page
MAX_TEXT_CHARS = 100_000  # in one field

_UNSEEN = frozenset(["script", "style", "button", "template", "svg", "select"])
_BLOCKS = frozenset(
    ["p", "div", "br", "li", "tr", "blockquote", "pre", "dd", "dt", "h1", "h2", "h3", "h4", "h5"]
)
_VAGUE_DATE = re.compile(
    r"\b\d\d?[-/]\d\d?[-/]\d{2,4}\b|\b(?:\d+|an?) \w+ ago\b|\b(?:yesterday|today)\b", re.I
)
_SCORE = re.compile(
    r"(?<![\d/.])(\d{1,3}(?:[.,]\d)?) ?(?:(?:/|out of|of) ?(5|10|100)(?![\d/])|stars?\b)", re.I
)
_EMPTY_STAR = re.compile(r"star-o\b|empty|outline|border|\b(?:off|far|fa-regular|inactive)\b")
_FILLED_STAR = re.compile(r"fill|full|\b(?:on|active|checked)\b")
_SCORE_CLASS = re.compile(r"(?:stars?|rating|rated)[-_]{0,2}([0-5])(?:[-_.]?([05]))?\b")
_NUMBERS = ["zero", "one", "two", "three", "four", "five"]
_SPELT_CLASS = re.compile(rf"(?:stars?|rating)[-_ ]({'|'.join(_NUMBERS)})(?![\w-])")


def text_of(element: Element, without: Container[Element] = ()) -> str:
    """The visible text, one block a line. A `pre` keeps its lines and their indentation."""
    lines: list[str] = []
    pieces: list[str] = []
    stack: list[Node | None] = [None, element]
    while stack:
        node = stack.pop()
        if node is None:
            lines += filter(None, [" ".join("".join(pieces).split())])
            pieces.clear()
        elif isinstance(node, Text):
            pieces.append(node.data)
        elif not isinstance(node, Element) or node.tag in _UNSEEN or (node in without and node != element):
            continue
        elif node.tag == "pre" or (node == element and node.closest("pre") is not None):
            lines += filter(None, [" ".join("".join(pieces).split()), _preformatted(node)])
            pieces.clear()
        elif node.tag in _BLOCKS:
            stack += [None, *reversed(node.children), None]
        else:
            pieces.append(" " * (node.tag in ("td", "th")))
            stack += reversed(node.children)
    return "\n".join(lines)[:MAX_TEXT_CHARS]


def _preformatted(element: Element) -> str:
    pieces = (
        node.data if isinstance(node, Text) else "\n" * (isinstance(node, Element) and node.tag == "br")
        for node in element.descendants
    )
    return "".join(pieces).strip("\n").rstrip()


def date_in(text: str) -> str | None:
    """The first date, in ISO form. "3/4/2021" and "2 days ago" stay as written: we would be guessing."""
    text = " ".join(text[:300].split())
    if day := dates.date_in(text):
        return day.isoformat()
    vague = _VAGUE_DATE.search(text)
    return vague[0] if vague else None


def number(text: str) -> float | None:
    match = re.search(r"\d{1,6}(?:[.,]\d{1,3})?", text)
    return float(match[0].replace(",", ".")) if match else None


def rating_of(element: Element) -> tuple[float, float | None] | None:
    """The rating that this element shows, and the best one possible if it says."""
    text = element.text.strip()
    for label in (
        *(element.attr(name) for name in ("aria-label", "title", "alt")),
        text if len(text) < 40 else "",
    ):
        if match := _SCORE.search(label or ""):
            return float(match[1].replace(",", ".")), float(match[2]) if match[2] else None
    if (value := number(element.attr("data-rating") or element.attr("data-score") or "")) is not None:
        return value, None
    classes = (element.attr("class") or "").lower()
    if match := _SCORE_CLASS.search(classes):
        return float(f"{match[1]}.{match[2] or 0}"), None
    if match := _SPELT_CLASS.search(classes):
        return float(_NUMBERS.index(match[1])), None
    if "★" in text and len(text) < 12:
        return float(text.count("★")), float(text.count("★") + text.count("☆")) if "☆" in text else None
    if stars := _in_icons(element):
        return stars, 5.0
    if "rating" in classes and len(text) < 4 and (value := number(text)) is not None:
        return value, None
    return None


def _in_icons(element: Element) -> float | None:
    """The filled ones in a row of five stars."""
    icons = [(child.attr("class") or "").lower() for child in element.children if isinstance(child, Element)]
    if len(icons) != 5 or not all("star" in icon for icon in icons):
        return None
    whole = [icon for icon in icons if "half" not in icon]
    marked = sum(bool(_FILLED_STAR.search(icon)) for icon in whole)
    filled = marked or sum(not _EMPTY_STAR.search(icon) for icon in whole)
    return filled + 0.5 * (len(icons) - len(whole))
