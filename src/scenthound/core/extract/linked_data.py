"""Read a page's JSON-LD, and the schema.org items in it."""

import json
import re
from contextlib import suppress
from typing import Any

from scenthound.core.dom import Tree

MAX_VALUE_CHARS = 300

Item = dict[str, Any]

# Templates leave a comma before a closing bracket, and wrap the data in comments or CDATA.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,\s*+(?=[]}])', re.DOTALL)
_START = re.compile(r"\{|\[\s*+\{")
_DECODER = json.JSONDecoder(strict=False)  # which allows line breaks in strings


def json_ld(tree: Tree) -> list[object]:
    """Return the value of each JSON-LD script that can be read."""
    scripts = (script for script in tree.iter_elements("script") if "ld+json" in (script.attr("type") or ""))
    return [value for script in scripts if (value := parse(script.text)) is not None]


def parse(source: str) -> object:
    """Return the value of one script, or None if it is past repair."""
    if start := _START.search(source):
        source = source[start.start() :]
        with suppress(ValueError, RecursionError):
            return _DECODER.raw_decode(source)[0]
        with suppress(ValueError, RecursionError):
            return _DECODER.raw_decode(_TRAILING_COMMA.sub(r"\1", source))[0]
    return None


def top_items(values: list[object]) -> list[Item]:
    """Return the items at the top level, in a graph, or named as a main entity."""
    items = [item for value in values for item in items_in(value)]
    for key in ("@graph", "mainEntity"):
        items += [item for holder in items for item in items_in(holder.get(key))]
    return items


def items_in(value: object) -> list[Item]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def types_of(item: Item) -> set[str]:
    return {name.rpartition("/")[2] for name in texts_of(item.get("@type"))}


def texts_of(value: object) -> tuple[str, ...]:
    """Return a property's values as text. An item stands for its name."""
    values = value if isinstance(value, list) else [value]
    named = (each.get("name") if isinstance(each, dict) else each for each in values)
    texts = (text.encode(errors="replace").decode() for text in named if isinstance(text, str))
    return tuple(" ".join(text.split())[:MAX_VALUE_CHARS] for text in texts if text.strip())
