"""Finds and replaces the URLs in CSS."""

from collections.abc import Callable, Iterator
from typing import Any

import tinycss2
from tinycss2.serializer import serialize_string_value, serialize_url

MAX_CSS_CHARS = 4 << 20

_TAKE_STRINGS_AS_URLS = ("url", "src", "image-set", "-webkit-image-set")


def references(css: str) -> list[str]:
    """Return the URLs of `url()`, `@import` and `image-set()`, as they are written."""
    if "(" not in css and "@" not in css:  # most style attributes
        return []
    return [token.value for token in _url_tokens(_parse(css))]


def rewritten(css: str, replace: Callable[[str], str]) -> str:
    """Return the CSS with each URL replaced."""
    tokens = _parse(css)
    for token in _url_tokens(tokens):
        token.value = url = replace(token.value)
        is_quoted = token.type == "string"
        token.representation = (
            f'"{serialize_string_value(url)}"' if is_quoted else f"url({serialize_url(url)})"
        )
    try:
        return str(tinycss2.serialize(tokens))
    except RecursionError:
        return ""


def _parse(css: str) -> list[Any]:
    return list(tinycss2.parse_component_value_list(css[:MAX_CSS_CHARS], skip_comments=True))


def _url_tokens(top: list[Any]) -> Iterator[Any]:
    blocks = [(top, False)]
    for tokens, takes_strings in blocks:
        rule = ""  # the at-rule whose first argument comes next
        for token in tokens:
            if token.type == "whitespace" or (rule == "namespace" and token.type == "ident"):
                continue
            if rule == "namespace":
                pass  # its URL is a name, and is never requested
            elif token.type == "url" or (token.type == "string" and (takes_strings or rule == "import")):
                yield token
            elif token.type == "function":
                blocks.append((token.arguments, token.lower_name in _TAKE_STRINGS_AS_URLS))
            elif token.type.endswith("block"):
                blocks.append((token.content, False))
            rule = token.lower_value if token.type == "at-keyword" else ""
