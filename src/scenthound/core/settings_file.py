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

from scenthound.core.declaration import Setting
from scenthound.core.inputs import parse_keyword, parse_seeds, parse_share, parse_span
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings, declarations, is_url, name_of, settings_from

_HEADING = "# This collection's settings. Edit them freely: a relative path starts from this folder.\n"
_LINE_CHARS = 80  # a longer list gets a line for each item

# The commonest mistakes in a line of TOML, and what to write instead.
_SYNTAX_ERRORS = {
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
    return next(
        (advice for pattern, advice in _SYNTAX_ERRORS.items() if re.search(pattern, line)),
        "Correct that line.",
    )


def _is_stray(table: str, key: str, value: object) -> bool:
    """Tell whether this is a setting below a heading. `delay` may well be a keyword, but not `max_pages`."""
    fits = type(value) in ((int, float) if table == "keywords" else (str,))
    return key in declarations() and ("_" in key or not fits)


def edited(text: str | None, before: Settings, after: Settings) -> str:
    """Return the text of a file that held `before`, or of a new file, edited to hold `after`."""
    import tomlkit

    document = tomlkit.parse(_HEADING if text is None else text.rstrip("\n") + "\n")
    spelled = {name_of(key): key for key in document}
    for name in dict.fromkeys(["seeds", *vars(before), *vars(after)]):
        if (value := vars(after).get(name)) == vars(before).get(name):
            continue
        if value is None:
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


def plain_values(
    given: Mapping[str, Any], start: Path = Path(), known: Mapping[str, Setting] | None = None
) -> dict[str, Any]:
    """Parse values in any form that a person would give them in. Relative paths begin at `start`.

    A value of the wrong type, or of an unknown setting, is passed on for `Settings` to refuse.
    """
    values, known = {name_of(key): value for key, value in given.items()}, known or declarations()
    return {
        name: _plain(known[name], value, start) if name in known else value for name, value in values.items()
    }


def _plain(setting: Setting, value: Any, start: Path) -> object:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        return _parse_list(setting, [value], start) if setting.is_list else _parse(setting, value, start)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        items = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in value]
        return _parse_list(setting, items, start) if all(isinstance(each, str) for each in items) else items
    return value


def _parse_list(setting: Setting, texts: list[str], start: Path) -> object:
    match setting.syntax:
        case "url":
            return parse_seeds(texts)
        case "phrases":
            from scenthound.core.focus.subjects import joined

            return joined(texts)
        case "keywords":
            return dict(map(parse_keyword, texts))
    return [_parse(setting, text, start) for text in texts]


def _parse(setting: Setting, text: str, start: Path) -> object:
    match setting.syntax:
        case "span" | "share":
            try:
                return parse_span(text) if setting.syntax == "span" else parse_share(text)
            except ScenthoundError as error:
                raise ScenthoundError(f"The setting {setting.name}: {error}") from None
        case "name":
            return text.strip().lower()
        case "url":
            return parse_seeds([text])[0]
        case "url or path":
            return parse_seeds([text])[0] if is_url(text) else _absolute(text, start)
        case "storage" if "://" not in text:
            return _absolute(text, start)
        case "path":
            return _absolute(text, start)
        case "name or path" if Path(_absolute(text, start)).is_dir():
            return _absolute(text, start)
    return text


def _absolute(path: str, start: Path) -> str:
    """Return an absolute path, because later commands may run in another folder."""
    return str((start / Path(path).expanduser()).absolute())
