"""Records of other kinds than people, as a plain table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from scenthound.plugins.records.settings import RecordSettings
from scenthound.settings import Settings
from scenthound.web.context import Limit, Offset, Opened, Text
from scenthound.web.downloads import AS_FILE, Download
from scenthound.web.rendering import render
from scenthound.web.routing import MenuItem, Routes

pages, api = APIRouter(), APIRouter(tags=["Records"])

_ROWS = 50


@dataclass(frozen=True, slots=True)
class Table:
    items: list[dict[str, Any]]  # each with its `id`, its `url` and the columns
    total: int
    columns: tuple[str, ...]


@api.get("/records")
def records(collection: Opened, q: Text = "", limit: Limit = _ROWS, offset: Offset = 0) -> Table:
    """Reviews, forum posts or your own fields that hold every word of `q`."""
    found = collection.records.search(q, limit=limit, offset=offset)
    return Table([dict(entry.row) for entry in found], found.total, collection.records.columns)


@api.get("/records/export", **AS_FILE)
def export_records(collection: Opened, q: Text = "", format: Literal["csv", "jsonl"] = "csv") -> Response:
    """The same selection as a file."""
    return Download("records", f".{format}", lambda path: collection.records.export(path, q))


@pages.get("/records")
def records_page(request: Request, collection: Opened, q: Text = "", offset: Offset = 0) -> Response:
    table = records(collection, q, _ROWS, offset)
    return render(request, "records.html", table=table, q=q, offset=offset, rows=_ROWS)


def _has_records(settings: Settings) -> bool:
    return RecordSettings.of(settings).preset != "researchers" and bool(
        settings.sets_relevance or settings.plugins
    )


routes = Routes(
    public_pages=pages,
    public_api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Records", "/records", order=30, is_public=True, is_shown=_has_records)],
)
