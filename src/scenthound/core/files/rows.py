"""Rows as JSON Lines or CSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal

from scenthound.core.files.atomic import atomic
from scenthound.core.files.json_values import json_line, text_of

MAX_CELL_CHARS = 32_767  # Excel spills a longer cell into the rows below
CUT_MARK = " […]"

# What a spreadsheet would run as a formula, or turn into a number and lose digits or zeros of.
_NOT_KEPT_AS_TEXT = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]|(?:0\d+|\d{16,}|\d+[eE]\d+)\Z")
_CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]")

Row = Mapping[str, object]
RowFormat = Literal["csv", "jsonl"]


def write_rows(rows: Iterable[Row], path: Path | str, format: RowFormat, columns: Sequence[str] = ()) -> int:
    """Write the rows and count them. Without `columns`, JSON keeps every key and CSV the first row's."""
    write = {"csv": _write_csv, "jsonl": _write_json_lines}[format]
    with atomic(path) as file:
        return write(rows, file, columns)


def _write_json_lines(rows: Iterable[Row], file: BinaryIO, columns: Sequence[str]) -> int:
    count = 0
    for row in rows:
        chosen = {name: row.get(name) for name in columns} if columns else row
        file.write(f"{json_line(chosen)}\n".encode())
        count += 1
    return count


def _write_csv(rows: Iterable[Row], file: BinaryIO, columns: Sequence[str]) -> int:
    rows = iter(rows)
    first = list(islice(rows, 1))
    columns = columns or [name for row in first for name in row]
    # Without the byte-order mark, Excel reads UTF-8 as the system's legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"))
    writer.writerow(map(_cell, columns))
    count = 0
    for row in chain(first, rows):
        writer.writerow(_cell(row.get(name)) for name in columns)
        count += 1
    return count


def _cell(value: object) -> str:
    text = _CONTROLS.sub(" ", text_of(value)[: MAX_CELL_CHARS + 1])
    if not isinstance(value, int | float) and _NOT_KEPT_AS_TEXT.match(text):
        text = f"'{text}"
    units = text.encode("utf-16-le", errors="replace")  # Excel counts an emoji as two
    if len(units) <= 2 * MAX_CELL_CHARS:
        return text
    return units[: 2 * (MAX_CELL_CHARS - len(CUT_MARK))].decode("utf-16-le", errors="ignore") + CUT_MARK
