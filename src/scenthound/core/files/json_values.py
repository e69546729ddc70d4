"""Serialises dates, enums, lists and dataclasses in the same way for every export."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from datetime import date
from enum import Enum
from pathlib import PurePath


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Enum):
        return value.value
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no form in an export")


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_plain)
# JSON lets these stand, but YAML refuses them, or some readers of lines take them for a line's end.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def json_line(value: object) -> str:
    """Return a value as one line of JSON, which is also valid YAML."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def text_of(value: object) -> str:
    """Return a value as one cell. A list of strings is joined by semicolons, and a deeper one is JSON."""
    match value:
        case None:
            return ""
        case Enum():
            return text_of(value.value)
        case str():
            return value
        case date():
            return value.isoformat()
        case list() | tuple() if all(isinstance(item, str) and ";" not in item for item in value):
            return "; ".join(value)
    return json_line(value)
