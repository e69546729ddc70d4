"""Entries from schema.org markup, in JSON-LD or microdata."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scenthound.core import dom
from scenthound.core.dom import Element, Tree
from scenthound.core.extract.linked_data import json_ld
from scenthound.plugins.records.values import MAX_TEXT_CHARS, Fields, number, text_of

Item = dict[str, Any]

_POSTS = frozenset(["DiscussionForumPosting", "SocialMediaPosting", "Comment", "Question", "Answer"])
_REVIEWS = frozenset(["Review", "UserReview", "CriticReview", "EmployerReview"])
_ENTITY = re.compile(r"&#?\w{1,32};")
_MARKUP = re.compile(r"</[a-z]\w*>|<br ?/?>")


class _Decoded(str):
    """Text from the page's tree. A string in JSON-LD may still hold entities and tags."""


def reviews(tree: Tree) -> Iterator[Fields]:
    seen: Counter[tuple[object, ...]] = Counter()
    for item, parent in _items(tree):
        if _types(item) & _REVIEWS:
            rating = item.get("reviewRating")
            fields: Fields = {
                "item": _text(item, "itemReviewed") or _text(parent, "name"),
                "rating": number(_text(rating, "ratingValue") or _text(item, "reviewRating") or ""),
                "best_rating": number(_text(rating, "bestRating") or ""),
                "author": _text(item, "author"),
                "date": _text(item, "datePublished", "dateCreated"),
                "text": _text(item, "reviewBody", "description", "text"),
            }
            alike = (id(parent) if parent else id(item), *fields.values())
            yield fields | {"copy": seen[alike]}
            seen[alike] += 1


def posts(tree: Tree) -> Iterator[Fields]:
    for item, parent in _items(tree):
        if _types(item) & _POSTS and (text := _text(item, "text", "articleBody")):
            address = _text(item, "@id", "url") or ""
            yield {
                "thread": _text(parent, "headline", "name") or _text(item, "headline"),
                "post": address.partition("#")[2] or None,
                "author": _text(item, "author", "creator"),
                "date": _text(item, "datePublished", "dateCreated"),
                "text": text,
            }


def _items(tree: Tree) -> Iterator[tuple[Item, Item | None]]:
    """Every item in the page's order, with the item that holds it."""
    roots = [*json_ld(tree), *_microdata(tree)]
    stack: list[tuple[object, Item | None]] = [(roots, None)]
    while stack:
        value, parent = stack.pop()
        if isinstance(value, list):
            stack.extend((member, parent) for member in reversed(value))
        elif isinstance(value, dict):
            yield value, parent
            stack.append((list(value.values()), value))


def _microdata(tree: Tree) -> list[Item]:
    items: dict[Element, Item] = {}
    roots = []
    nested = {each for each in tree.select("[itemtype]") if _types({"@type": each.attr("itemtype")}) & _POSTS}
    for element in tree.select("[itemscope], [itemprop]"):
        names = (element.attr("itemprop") or "").split()
        parent = element.parent
        scope = parent.closest("[itemscope]") if isinstance(parent, Element) else None
        value: Item | str
        if element.attr("itemscope") is not None:
            anchor = element.attr("id")
            value = items[element] = {"@type": element.attr("itemtype"), "@id": anchor and f"#{anchor}"}
            if scope is None or not names:
                roots.append(value)
        else:
            value = _Decoded(element.attr("content") or element.attr("datetime") or text_of(element, nested))
        if scope is not None:
            for name in names:
                items[scope].setdefault(name.lstrip("@"), []).append(value)
    return roots


def _types(item: Item) -> set[str]:
    types = item.get("@type")
    return {str(name).rpartition("/")[2] for name in (types if isinstance(types, list) else [types])}


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else value


def _text(item: object, *keys: str) -> str | None:
    """The first of these properties that has a value; for a nested item, its name."""
    item = _first(item)
    if not isinstance(item, dict):
        return None
    for key in keys:
        value = _first(item.get(key))
        if isinstance(value, dict):
            value = _first(value.get("name"))
        if isinstance(value, str | int | float) and (text := _plain(value)):
            return text
    return None


def _plain(value: str | float) -> str:
    text = str(value).strip()[:MAX_TEXT_CHARS]
    if isinstance(value, _Decoded):
        return text
    if _MARKUP.search(text) and (body := dom.parse(text).select_one("body")):
        return text_of(body)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
