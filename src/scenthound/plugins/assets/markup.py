"""Finds what an HTML page needs in order to look right."""

import re
from collections.abc import Iterator
from itertools import islice

from scenthound.core.dom import Element, Tree
from scenthound.core.urls import normalize
from scenthound.plugins.assets import css

MAX_REFERENCES = 1000  # of one page or style sheet

# The attributes of each element that hold the URL of an asset.
URL_ATTRIBUTES = {
    "img": ("src",),
    "script": ("src",),
    "input": ("src",),
    "video": ("poster",),
    "image": ("href", "xlink:href"),
    "use": ("href", "xlink:href"),
    **dict.fromkeys(("body", "table", "td", "th"), ("background",)),
}
_LINK_RELATIONS = re.compile(r"stylesheet|icon|^modulepreload$", re.IGNORECASE)
_PRELOADED = ("style", "script", "font", "image")
_LAZY_SOURCE = re.compile(r"data-(?:lazy-?|original-?)?(?:src|lazy|original)")
_LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|\s*([^,]*))")  # HTML, "Parsing a srcset attribute"
_DESCRIPTOR = re.compile(r"(\d{1,6}(?:\.\d+)?)[wx]")


def base_url(tree: Tree, url: str) -> str:
    base = tree.select_one("base[href]")
    return (normalize(attribute(base, "href"), url) if base is not None else None) or url


def asset_urls(tree: Tree, base: str) -> list[str]:
    """Return the URLs of a page's images, style sheets, fonts, scripts and icons."""
    return resolved((url for element in tree.iter_elements() for url in _references(element)), base)


def resolved(references: Iterator[str], base: str) -> list[str]:
    """Return the distinct http(s) URLs that these references name, up to the limit."""
    written = dict.fromkeys(each for each in map(str.strip, references) if each and each[0] != "#")
    return list(
        dict.fromkeys(islice(filter(None, (normalize(each, base) for each in written)), MAX_REFERENCES))
    )


def attribute(element: Element, name: str) -> str:
    value = element.attrs.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


def image_sources(element: Element) -> list[str]:
    """Return the URLs that an `img` or a `source` offers, from the worst to the best.

    A lazy loader keeps the real URL in a data attribute, and often a placeholder in `src`.
    """
    names = [name for name in element.attrs if _LAZY_SOURCE.fullmatch(name)]
    candidates = [
        (float(size[1]) if (size := _DESCRIPTOR.match(descriptor)) else 1.0, url)
        for name in element.attrs
        if name.endswith("srcset")
        for url, descriptor in _CANDIDATE.findall(attribute(element, name))
    ]
    plain = (attribute(element, name) for name in (["src"] * (element.tag == "img") + names))
    return [url for url in (*plain, *(url for _, url in sorted(candidates))) if url.strip()]


def is_asset_link(link: Element) -> bool:
    relations = attribute(link, "rel").lower().split()
    is_preloaded = "preload" in relations and attribute(link, "as") in _PRELOADED
    return is_preloaded or any(map(_LINK_RELATIONS.search, relations))


def embedded_image(element: Element) -> str:
    """Return the URL of an `object` or `embed` that shows an image."""
    url = attribute(element, "data" if element.tag == "object" else "src")
    return url if attribute(element, "type").startswith("image/") or url.endswith(".svg") else ""


def _references(element: Element) -> Iterator[str]:
    match element.tag:
        case "img":
            yield from image_sources(element)
        case "source" if getattr(element.parent, "tag", "") not in ("video", "audio"):
            yield from image_sources(element)
        case "link" if is_asset_link(element):
            yield attribute(element, "href")
        case "object" | "embed":
            yield embedded_image(element)
        case "style":
            yield from css.references(element.text)
        case tag:
            yield from (attribute(element, name) for name in URL_ATTRIBUTES.get(tag, ()))
    if element.attrs:
        yield from css.references(attribute(element, "style"))
        for value in filter(None, (attribute(element, name) for name in _LAZY_BACKGROUNDS)):
            yield from css.references(value) or ([value] if "/" in value else [])
