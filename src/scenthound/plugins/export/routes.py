"""Downloads in every export format."""

from functools import partial
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response

from scenthound.core.files.rows import MAX_CELL_CHARS
from scenthound.core.output.exporters import FOLDER, exporter_for, exporters
from scenthound.web.context import App, Opened, Text
from scenthound.web.downloads import AS_FILE, Download
from scenthound.web.rendering import render
from scenthound.web.routing import MenuItem, Reference, Routes

pages, api = APIRouter(), APIRouter(tags=["Collection"])


@api.get("/export", **AS_FILE)
def export(
    served: App,
    collection: Opened,
    format: Text = "jsonl",
    all: bool = False,
    since: Text = "",
    chunk_size: int | None = None,
    chunk_overlap: int = 0,
    chunk_unit: Literal["tokens", "chars"] = "tokens",
    include_reserved: bool = False,
) -> Response:
    """The on-topic pages, or `all`, as a file. With `since`, only the rows to add, replace or delete."""
    exporter = exporter_for("-", format, collection.settings.plugins)
    write = partial(
        collection.export,
        format=exporter.name,
        all=all,
        since=since or None,
        chunk_size=chunk_size,
        chunk_overlap=chunk_overlap,
        chunk_unit=chunk_unit,
        include_reserved=include_reserved,
    )
    return Download(served.name, exporter.endings[0].removesuffix(FOLDER), write)


@pages.get("/export")
def export_page(request: Request, collection: Opened) -> Response:
    formats = exporters(collection.settings.plugins).values()
    return render(
        request, "export.html", status=collection.status(), formats=formats, max_cell_chars=MAX_CELL_CHARS
    )


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Export", "/export", order=80)],
    references={
        "--all": Reference("Add off-topic pages and duplicates", "/export#all"),
    },
)
