"""Finds the images in a page's content, with the words that describe them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from scenthound.core.dom import Element, Node, Text, Tree
from scenthound.core.urls import normalize, path_of
from scenthound.plugins.assets.markup import MAX_REFERENCES, attribute, embedded_image, image_sources

MIN_SIDE = 48  # pixels, below which an image is an icon, a spacer or a rule
MAX_TEXT_CHARS = 500  # of an alt text or a caption
CONTEXT_CHARS = 200  # on each side of an image

_NAMES_DECORATION = re.compile(
    r"(?<![a-z])(?:logo|icon|favicon|avatar|gravatar|sprite|spacer|badge|emoji)s?(?![a-z])"
)
_PAGE_FRAME = "nav, header, footer, [role=navigation], [role=banner], [role=contentinfo]"
_CAPTIONS = "figcaption, caption, [class*=caption], .title"
_FIGURES = "figure, .figure"
_THUMBNAILS = "[class*=caption], [class*=thumb], .float"  # or galleries of them, if they hold several images
_MAX_NEIGHBOURS = 200  # nodes that are searched for context


class ImageOnPage(NamedTuple):
    url: str
    alt: str
    caption: str
    context: str

    @property
    def label(self) -> str:
        """The words that name the image itself."""
        name = unquote(path_of(self.url)).rpartition("/")[2].rpartition(".")[0]
        return f"{self.alt} {self.caption} {name}"


def content_images(tree: Tree, base: str) -> list[ImageOnPage]:
    """Return the images whose markup does not show them to be logos, icons or part of the page's frame."""
    found: dict[str, ImageOnPage] = {}
    for element in islice(tree.iter_elements(("img", "object", "embed")), MAX_REFERENCES):
        sources = image_sources(element) if element.tag == "img" else [embedded_image(element)]
        url = next(filter(None, (normalize(each, base) for each in reversed(sources) if each)), None)
        if url and url not in found and not _is_decoration(element, url):
            alt = attribute(element, "alt") or attribute(element, "title") or attribute(element, "aria-label")
            found[url] = ImageOnPage(url, _tidy(alt), _caption_of(element), _context_of(element))
    return list(found.values())


def searchable(text: str) -> str:
    """Return the words in lower case and without accents, each after a space."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(f" {word}" for word in re.split(r"[\s!-/:-@\[-`{-~\u2010-\u2027]+", plain) if word)


def _is_decoration(element: Element, url: str) -> bool:
    sides = (attribute(element, name).removesuffix("px") for name in ("width", "height"))
    if any(side.isdecimal() and len(side) < 3 and int(side) < MIN_SIDE for side in sides):
        return True
    if element.closest("figure") is not None:
        return False
    if element.closest(_PAGE_FRAME) is not None and element.closest("article, main") is None:
        return True
    alt = attribute(element, "alt")
    names = (
        path_of(url),
        attribute(element, "class"),
        attribute(element, "id"),
        alt if len(alt) < 40 else "",
    )
    return bool(_NAMES_DECORATION.search(" ".join(names).lower()))


def _caption_of(element: Element) -> str:
    """Return the caption of the nearest enclosing figure that has one."""
    for figure in islice(element.ancestors, 4):
        if not isinstance(figure, Element):
            break
        is_figure = figure.matches(_FIGURES) or (figure.matches(_THUMBNAILS) and _has_one_image(figure))
        caption = figure.select_one(_CAPTIONS) if is_figure else None
        if caption is not None and (text := _tidy(caption.text)):
            return text
    return ""


def _has_one_image(element: Element) -> bool:
    return len(list(islice(element.iter_elements("img"), 2))) <= 1


def _context_of(element: Element) -> str:
    before = " ".join(reversed(_texts(element.preceding)))[-CONTEXT_CHARS:]
    after = " ".join(_texts(element.following))[:CONTEXT_CHARS]
    if len(before) == CONTEXT_CHARS:
        before = before.split(" ", 1)[-1]
    if len(after) == CONTEXT_CHARS:
        after = after.rsplit(" ", 1)[0]
    return f"{before} {after}".strip()


def _texts(nodes: Iterator[Node]) -> list[str]:
    texts: list[str] = []
    for node in islice(nodes, _MAX_NEIGHBOURS):
        is_shown = getattr(node.parent, "tag", "") not in ("script", "style", "title", "noscript")
        if isinstance(node, Text) and is_shown and (text := " ".join(node.text.split())):
            texts.append(text)
            if sum(map(len, texts)) >= CONTEXT_CHARS:
                break
    return texts


def _tidy(text: str) -> str:
    return " ".join(text[: 4 * MAX_TEXT_CHARS].replace("\0", " ").split())[:MAX_TEXT_CHARS]
