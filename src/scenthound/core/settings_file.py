"""Settings as people give them: to a command, to a function, or in `scenthound.toml`.

The file belongs to its user. Saving rewrites only the settings that changed, and adds no `[table]`,
under which a line that is appended later would silently fall.
"""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from scenthound.core.inputs import parse_keyword, parse_seeds, parse_share, parse_span
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings, is_url, name_of, settings_from

_HEADING = "# This collection's settings. Edit them freely: a relative path starts from this folder.\n"
_LINE_CHARS = 80  # a longer list gets a line for each item

_LISTS = {field.name for field in msgspec.structs.fields(Settings) if isinstance(field.default, tuple)}
_FILES = ("vocabulary", "cookies", "credentials", "institutions", "words", "names", "ror")
_SPANS = ("max_time", "delay", "timeout", "interval", "lease")
_SHARES = ("min_harvest", "rank_share", "freshness", "explore")

# What most often makes a line no TOML, and what to write instead.
_SLIPS = {
    r"^\s*```": "Remove the lines of backticks, which came along with a copy.",
    r"[“”‘’]": "Use straight quotes.",
    r"[^\S \t]": "It holds a no-break space. Type the line again.",
    r"\\": "Put text with a backslash in 'single quotes'.",
    r"=\s*(True|False|TRUE|FALSE|yes|no)\b": "Write true or false.",
    r"=\s*[\d.]+,\d": "Write a number without a comma, like 0.5 or 1000.",
    r"^[\w -]+:": "Write name = value.",
    r"=\s*[^\s\"'\[{]": 'Put text in "quotes".',
}


def read(text: str, folder: Path) -> Settings:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ScenthoundError(f"This is not valid TOML: {error}. {_advice(text, error)}") from None
    names = [name_of(key) for key in values]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ScenthoundError(f"The setting {twice} is there twice. Remove one.")
    for table, entries in values.items():
        for key, value in entries.items() if isinstance(entries, dict) else ():
            if _is_stray(name_of(table), name_of(key), value):
                raise ScenthoundError(f"The setting {key} stands under [{table}]. Move it above that line.")
    return settings_from(plain_values(dict(zip(names, values.values(), strict=True)), folder))


def _advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    if "overwrite" in str(error):
        return "That setting is there twice. Remove one."
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    return next((advice for slip, advice in _SLIPS.items() if re.search(slip, line)), "Correct that line.")


def _is_stray(table: str, key: str, value: object) -> bool:
    """A setting written below a heading. `delay` may well be a keyword, but not `max_pages`."""
    fits = type(value) in ((int, float) if table == "keywords" else (str,))
    return key in Settings.__struct_fields__ and ("_" in key or not fits)


def edited(text: str | None, before: Settings, after: Settings) -> str:
    """The text of a file that said `before`, or of a new one, changed to say `after`."""
    import tomlkit

    document = tomlkit.parse(_HEADING if text is None else text.rstrip("\n") + "\n")
    spelled = {name_of(key): key for key in document}
    for name in Settings.__struct_fields__:
        if (value := getattr(after, name)) == getattr(before, name):
            continue
        if value == getattr(Settings(), name):
            del document[spelled[name]]
        elif isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update(value)
            document.pop(spelled.get(name, name), None)
            document[name] = table
        elif isinstance(value, tuple):
            is_long = len(str(value)) > _LINE_CHARS
            document[spelled.get(name, name)] = tomlkit.item(list(value)).multiline(is_long)
        else:
            document[spelled.get(name, name)] = value
    return tomlkit.dumps(document)


def plain_values(given: Mapping[str, Any], start: Path = Path()) -> dict[str, Any]:
    """Take values in any form that a person would give them in. Relative paths begin at `start`."""
    values = {}
    for name, value in given.items():
        try:
            values[name] = None if value is None else _plain(name, value, start)
        except ScenthoundError as error:
            if name not in (*_SPANS, *_SHARES):
                raise
            raise ScenthoundError(f"The setting {name}: {error}") from None
    return values


def _plain(name: str, value: Any, start: Path) -> object:
    """A value of the wrong type is passed on, for `Settings` to refuse."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        is_one_of_many = name in _LISTS or name == "keywords"
        return _plain_list(name, [value], start) if is_one_of_many else _plain_text(name, value, start)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        items = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in value]
        return _plain_list(name, items, start) if all(isinstance(each, str) for each in items) else items
    return value


def _plain_list(name: str, texts: list[str], start: Path) -> object:
    match name:
        case "seeds":
            return parse_seeds(texts)
        case "topic":
            return ", ".join(texts)
        case "keywords":
            return dict(map(parse_keyword, texts))
        case "examples" | "counterexamples":
            return [parse_seeds([each])[0] if is_url(each) else _absolute(each, start) for each in texts]
    return texts


def _plain_text(name: str, text: str, start: Path) -> object:
    match name:
        case "embed" if Path(_absolute(text, start)).is_dir():
            return _absolute(text, start)
        case "archive" if "://" not in text:
            return _absolute(text, start)
        case "searxng":
            return parse_seeds([text])[0]
        case "preset" | "scope" | "render":
            return text.strip().lower()
    if name in _SPANS:
        return parse_span(text)
    if name in _SHARES:
        return parse_share(text)
    return _absolute(text, start) if name in _FILES else text


def _absolute(path: str, start: Path) -> str:
    """Later commands may run in another folder."""
    return str((start / Path(path).expanduser()).absolute())
