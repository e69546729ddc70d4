"""Converts settings to the text in a form's fields, and back."""

from collections.abc import Mapping
from typing import Any

from msgspec.inspect import FloatType, IntType

from scenthound.core.declaration import Setting
from scenthound.core.inputs import parse_keyword, parse_number, parse_share, parse_span
from scenthound.errors import ScenthoundError
from scenthound.plugins.jobs.validation import web_settings

_SPAN_UNITS = (("d", 86_400), ("h", 3600), ("min", 60))


def settings_in(fields: Mapping[str, str]) -> dict[str, Any]:
    """Parse a form's fields. An empty field stands for the default."""
    values, known = {}, web_settings()
    for name, text in fields.items():
        try:
            values[name] = _parse(known[name], text) if name in known and text.strip() else None
        except ScenthoundError as error:
            raise ScenthoundError(f"{name}: {error}") from None
    return values


def _parse(setting: Setting, text: str) -> object:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    match setting.syntax:
        case "span":
            return parse_span(text)
        case "share":
            return parse_share(text)
        case "keywords":
            return dict(map(parse_keyword, lines))
        case "codes":
            return text.replace(",", " ").split()
        case "url" | "url or path" if setting.is_list:  # pasted one to a line, or in a row
            return [address for word in text.split() if (address := word.rstrip(",;"))]
    if isinstance(setting.type, IntType | FloatType):
        return parse_number(text)
    return lines if setting.is_list else text.strip()


def fields_of(values: Mapping[str, Any]) -> dict[str, str]:
    """Return the text of each field. Seeds are only ever added, so their field starts empty."""
    known = web_settings()
    return {name: _format(known[name], value) for name, value in values.items()} | {"seeds": ""}


def _format(setting: Setting, value: Any) -> str:
    match setting.syntax:
        case "span" if value and setting.metavar != "SECONDS":
            return _span_of(value)
        case "share" if value:
            return f"{value * 100:g}%"
        case "codes":
            return ", ".join(value)
    return _text_of(value)


def _span_of(seconds: float) -> str:
    unit, size = next((each for each in _SPAN_UNITS if not seconds % each[1]), ("s", 1))
    return _text_of(seconds / size) + unit


def _keyword_of(words: str, weight: float) -> str:
    return words if weight == 1 and ":" not in words else f"{words}:{_text_of(weight)}"


def _text_of(value: object) -> str:
    match value:
        case None | False:
            return ""
        case dict():
            return "\n".join(_keyword_of(words, weight) for words, weight in value.items())
        case tuple():
            return "\n".join(value)
        case float():
            return f"{value:f}".rstrip("0").rstrip(".")
    return str(value)
