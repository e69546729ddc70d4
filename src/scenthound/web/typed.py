"""Settings to the text in a form's fields, and back."""

from collections.abc import Callable, Mapping
from typing import Any

from scenthound.core.inputs import parse_keyword, parse_number, parse_share, parse_span
from scenthound.errors import ScenthoundError

_SPAN_UNITS = (("d", 86_400), ("h", 3600), ("min", 60))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _addresses(text: str) -> list[str]:
    """People paste addresses one to a line, or in a row with spaces or commas between."""
    return [address for word in text.split() if (address := word.rstrip(",;"))]


_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("seeds", "examples", "counterexamples"), _addresses),
    **dict.fromkeys(("include", "exclude", "layers"), _lines),
    **dict.fromkeys(("max_pages", "max_pages_per_host", "max_depth", "requests_a_day"), parse_number),
    **dict.fromkeys(("max_time", "delay", "interval"), parse_span),
    **dict.fromkeys(("min_harvest", "freshness"), parse_share),
    "keywords": lambda text: dict(map(parse_keyword, _lines(text))),
    "languages": lambda text: text.replace(",", " ").split(),
}


def settings_in(fields: Mapping[str, str]) -> dict[str, Any]:
    """An empty field stands for the default."""
    values = {}
    for name, text in fields.items():
        try:
            values[name] = _READERS.get(name, str.strip)(text) if text.strip() else None
        except ScenthoundError as error:
            raise ScenthoundError(f"{name}: {error}") from None
    return values


def fields_of(settings: Mapping[str, Any]) -> dict[str, str]:
    """Seeds are only ever added, so their field starts empty."""
    fields = {name: _text_of(value) for name, value in settings.items()}
    fields |= {name: _span_of(settings[name]) for name in ("max_time", "interval") if settings[name]}
    fields |= {name: f"{settings[name] * 100:g}%" for name in ("min_harvest", "freshness") if settings[name]}
    return fields | {"seeds": "", "languages": ", ".join(settings["languages"])}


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
