"""`Collection.records`: reviews, forum posts, or the fields that the user named."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from sqlalchemy import Select, func, select

from scenthound.core.declaration import MAX_SETTING
from scenthound.core.files.rows import write_rows
from scenthound.core.folder import Folder
from scenthound.core.pages.erasure import Erasure, delete_where
from scenthound.core.storage import schema
from scenthound.core.storage.schema import entries
from scenthound.errors import ScenthoundError
from scenthound.plugins.records import rereading, store, tables
from scenthound.plugins.records.presets import preset_for
from scenthound.plugins.records.reading import Entry
from scenthound.plugins.records.settings import RecordSettings

MAX_WORDS = 50  # in a search
_CHUNK = 2000
_TERM = re.compile(r'["“„]([^"“”]+)["“”]|([^\s"“”„]+)')  # a phrase in quotes, or a word


@dataclass(frozen=True, slots=True)
class Listed:
    entries: tuple[Entry, ...]
    total: int

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


class Records:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._emitted: tuple[object, tuple[str, ...]] = None, ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of an entry's fields: the preset's, then those that plugins emitted."""
        folder, stated = self._folder, self._read()
        if not folder.settings().plugins:
            return stated
        with folder.database.read() as db:
            version = store.version(db)
        if self._emitted[0] != version:
            self._emitted = version, store.field_names(folder.database)
        return tuple(dict.fromkeys([*stated, *self._emitted[1]]))

    def search(self, text: str = "", *, limit: int | None = 50, offset: int = 0) -> Listed:
        """The entries that hold every word and quoted phrase of `text`, in the order of their reading."""
        check_window(limit, offset)
        query = self._query(text)
        with self._folder.database.read() as db:
            rows = db.execute(query.order_by(entries.c.seq).limit(limit).offset(offset)).all()
            total = db.scalar(select(func.count()).select_from(query.subquery()))
        return Listed(tuple(map(_entry_of, rows)), total or 0)

    def export(self, path: str | os.PathLike[str], text: str = "", *, format: str | None = None) -> int:
        """Write CSV or JSON Lines, and return the number of rows."""
        chosen, columns = table_format(path, format), list(dict.fromkeys(["id", *self.columns, "url"]))
        found = map(_entry_of, self._folder.database.scan(self._query(text), entries.c.seq, _CHUNK))
        return write_rows((entry.row for entry in found), os.fspath(path), chosen, columns)

    def _query(self, text: str) -> Select[*tuple[Any, ...]]:
        words = [phrase or word for phrase, word in _TERM.findall(text)]
        if len(words) > MAX_WORDS:
            raise ScenthoundError(f"A search of records takes at most {MAX_WORDS} words. Leave some out.")
        self._read()
        return store.entries_with(words)

    def _read(self) -> tuple[str, ...]:
        """Read any pages that the present settings have not read, and return the preset's columns."""
        folder, settings = self._folder, self._folder.settings()
        options = RecordSettings.of(settings)
        columns = preset_for(settings).columns if options.preset or options.fields else ()
        if not (columns or settings.plugins):
            raise ScenthoundError(
                f"{folder.path} collects people. List them with `scenthound people`."
                if options.preset
                else f"{folder.path} does not collect records. Crawl it with --preset reviews or forum, or "
                "name [fields] in its scenthound.toml: the pages that it has are not fetched again."
            )
        if not folder.is_crawling:
            rereading.reread(folder, settings)
        return columns


def _entry_of(row: Any) -> Entry:
    return Entry(row.key, row.url, msgspec.json.decode(row.fields))


def check_window(limit: int | None, offset: int) -> None:
    if not all(0 <= number <= MAX_SETTING for number in (limit or 0, offset)):
        raise ScenthoundError("The limit and the offset are counts. Give 0 or more.")


def table_format(path: str | os.PathLike[str], given: str | None) -> Literal["csv", "jsonl"]:
    name = (given or Path(path).suffix).lower().lstrip(".")
    if name in ("jsonl", "ndjson") or (not given and str(path) == "-"):
        return "jsonl"
    if name == "csv":
        return "csv"
    raise ScenthoundError("Records are written as CSV or JSON Lines. End the name in .csv or .jsonl.")


def forget(folder: Folder, erasure: Erasure) -> None:
    """Erase what a preset read on the pages."""
    with folder.database.write() as db:
        delete_where(db, tables.readings.c.page, erasure.ids)
        delete_where(db, schema.entries.c.page, erasure.ids)
