"""Parse dates as pages, feeds and sitemaps write them. The month names are from the Unicode CLDR."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.resources import files

_MAX_CHARS = 300
_YEAR = r"(?P<year>\d{4}|'\d\d)(?!\d)"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_MONTH = r"(?P<month>[^\s\d.,:;/|()-]{3,20})\.?"
_HAS_YEAR = re.compile(r"\d{4}|['./]\d\d")
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"(?<![\d.])(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}[ /-]?(?:of |de |d['’])?{_MONTH},?[ /-](?:del? )?{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b(?P<year>\d{{4}})\.? (?:m\. |gada )?{_MONTH} (?P<day>\d\d?)(?![\d:])",
        r"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})(?!\d)",
        r"(?<![\w.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?![\w.])",
        r"(?<![\d/-])(?P<either>\d\d?)[/-](?P<other>\d\d?)[/-](?P<year>\d{4})(?!\d)",
    )
]


def date_in(text: str, language: str = "") -> date | None:
    """Return the first day that a short text names, in its writer's own time zone.

    `language` is an ISO 639-1 code. 03/04/2020 is read only if the language settles which is the month.
    """
    text = " ".join(text[:_MAX_CHARS].split())
    return min(_dates_in(text, language), default=(0, None))[1] if _HAS_YEAR.search(text) else None


def _dates_in(text: str, language: str) -> Iterator[tuple[int, date]]:
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            with suppress(ValueError, KeyError):
                yield match.start(), _date_of(match.groupdict(), language)


def _date_of(parts: dict[str, str], language: str) -> date:
    year = int(parts["year"].lstrip("'"))
    if len(parts["year"]) < 4:
        year += 2000 if year < 70 else 1900
    if "either" not in parts:
        month = parts["month"].lower()
        return date(year, int(month) if month.isdigit() else _months(language)[month], int(parts["day"]))
    day, number = int(parts["either"]), int(parts["other"])
    if number > 12:
        day, number = number, day
    elif day <= 12 and day != number and language in ("", "en", "und"):
        raise ValueError("English has both orders")
    return date(year, number, day)


@cache
def _months(language: str) -> dict[str, int]:
    """Return month numbers by name: in `language`, then in English, then in any language if all agree."""
    table: dict[str, list[str]] = json.loads(files(__package__).joinpath("month_names.json").read_bytes())
    names = {
        code: {name: number for number, spellings in enumerate(months, 1) for name in spellings.split()}
        for code, months in table.items()
    }
    meanings: dict[str, set[int]] = {}
    for numbers in names.values():
        for name, number in numbers.items():
            meanings.setdefault(name, set()).add(number)
    agreed = {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1 and len(name) > 3}
    return agreed | names["en"] | names.get(language, {})


def timestamp_of(stated: str) -> float | None:
    """Return the Unix time of an ISO 8601 or RFC 822 date. One with no zone is taken as UTC."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(stated.strip()[:_MAX_CHARS])
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
