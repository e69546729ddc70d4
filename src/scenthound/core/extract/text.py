"""Normalise text for storage: single spaces, no blank lines and no invisible characters."""

from scenthound.core.scanning import oddities

MAX_TITLE_CHARS = 500

_INVISIBLE = [*range(0x09), *range(0x0E, 0x1C), 0x7F, 0xAD, 0x200B, 0xFEFF, 0xFFFE, 0xFFFF]
_SPACES = [0x1F, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000]
_REPLACEMENTS = {chr(code): "" for code in _INVISIBLE} | {chr(code): " " for code in _SPACES}


def visible(text: str) -> str:
    """Remove invisible characters, and turn every kind of space but the tab into a plain one."""
    for character in _REPLACEMENTS.keys() & oddities(text):
        text = text.replace(character, _REPLACEMENTS[character])
    return text


def tidy_code(text: str) -> str:
    """Tidy a text, but keep its indentation and inner blank lines."""
    return "\n".join(map(str.rstrip, visible(text).splitlines())).strip("\n")


def tidy(text: str) -> str:
    lines = filter(None, map(str.strip, visible(text).replace("\t", " ").splitlines()))
    return "\n".join([" ".join(line.split()) if "  " in line else line for line in lines])


def one_line(text: str, max_chars: int) -> str:
    return " ".join(text.split())[:max_chars]


def first_line(text: str) -> str:
    """Return the first line of a tidy text, which stands in for a missing title."""
    return text[:MAX_TITLE_CHARS].partition("\n")[0]
