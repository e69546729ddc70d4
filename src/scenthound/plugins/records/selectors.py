"""Fields that a user names by CSS selector."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from scenthound.core import dom, urls
from scenthound.core.dom import Element, Tree
from scenthound.errors import ScenthoundError
from scenthound.plugins.records.values import MAX_TEXT_CHARS, Fields, text_of

_FIELD = re.compile(
    r"(?P<css>.*?)\s*(?:@(?P<attribute>[\w-]+(?::[\w-]+)?)|(?P<html>::html))?"
    r"\s*(?P<all>::all)?\s*(?:::re\((?P<pattern>.*)\))?",
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Selectors:
    """A field is `[SELECTOR][@ATTRIBUTE or ::html][::all][::re(PATTERN)]`, read within one entry."""

    fields: Mapping[str, str]
    each: str = "html"  # what one entry is; by default, the page
    key: tuple[str, ...] = ()  # the fields that identify an entry; by default, all of them

    def __post_init__(self) -> None:
        if not self.fields:
            raise ScenthoundError('No field is named. Add one, such as price = ".price".')
        _check("each", self.each)
        self._parsed()
        if unknown := [name for name in self.key if name not in self.fields]:
            raise ScenthoundError(f'The key "{unknown[0]}" is not a field. Use: {", ".join(self.fields)}.')

    def read(self, tree: Tree, url: str) -> Iterator[Fields]:
        parsed = self._parsed()
        for block in tree.select(self.each):
            fields: Fields = {name: field.value(block, url) for name, field in parsed.items()}
            if any(fields.values()):
                yield fields

    def _parsed(self) -> dict[str, "_Field"]:
        for name, selector in self.fields.items():
            if not isinstance(selector, str):
                raise ScenthoundError(f'The field "{name}" needs a CSS selector in quotes, such as ".price".')
        return {name: _parse(name, selector) for name, selector in self.fields.items()}


@dataclass(frozen=True, slots=True)
class _Field:
    css: str
    attribute: str | None
    is_html: bool
    is_list: bool
    pattern: re.Pattern[str] | None

    def value(self, block: Element, url: str) -> str | list[str] | None:
        elements = block.select(self.css) if self.css else [block]
        # A pattern may match only in a later element, such as the list item that begins "ISBN".
        sources = elements if self.is_list or self.pattern else elements[:1]
        values = (value for element in sources for value in self._values(element, url) if value)
        if not self.is_list:
            return next(values, None)
        kept, chars = [], 0
        for value in values:
            if (chars := chars + len(value)) > MAX_TEXT_CHARS:
                break
            kept.append(value)
        return kept

    def _values(self, element: Element, url: str) -> Iterator[str | None]:
        if self.attribute:
            text = element.attr(self.attribute)
            text = urls.resolve(text, url) if text and self.attribute in ("href", "src") else text
        else:
            text = element.inner_html.strip() if self.is_html else text_of(element)
        text = (text or "")[:MAX_TEXT_CHARS]
        if self.pattern is None:
            yield text
        else:
            yield from (match[min(self.pattern.groups, 1)] for match in self.pattern.finditer(text))


@lru_cache(maxsize=256)
def _parse(name: str, selector: str) -> _Field:
    parts = _FIELD.fullmatch(selector.strip())
    assert parts  # every part is optional
    if "::" in re.sub(r"\[.*\]", "", parts["css"]):
        raise ScenthoundError(
            f'Correct the selector for "{name}". After the CSS may stand, in this order: '
            "@ATTRIBUTE or ::html, then ::all, then ::re(PATTERN)."
        )
    if parts["css"] or not selector.strip():
        _check(name, parts["css"])
    try:
        pattern = None if parts["pattern"] is None else re.compile(parts["pattern"])
    except (re.error, OverflowError, RecursionError) as error:
        raise ScenthoundError(f'Correct the regular expression for "{name}": {error}.') from error
    return _Field(parts["css"], parts["attribute"], bool(parts["html"]), bool(parts["all"]), pattern)


def _check(name: str, css: str) -> None:
    try:
        dom.parse("").select(css)
    except (ValueError, TypeError) as error:
        raise ScenthoundError(f'Correct the selector for "{name}": {error}.') from error
