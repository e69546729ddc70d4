"""Downloads in every export format."""

from pathlib import Path

from fastapi import APIRouter, Request, Response

from scenthound.plugins.export.formats import Format
from scenthound.web.context import App, Opened, Text
from scenthound.web.downloads import AS_FILE, Download
from scenthound.web.rendering import render
from scenthound.web.routing import Link, MenuItem, Routes

pages, api = APIRouter(), APIRouter(tags=["Collection"])

_ENDINGS = {
    Format.CHUNKS: ".chunks.jsonl",
    Format.SKIPPED: ".skipped.csv",
    Format.LINKS: ".links.csv",
    Format.RANKS: ".ranks.csv",
    Format.WARC: ".warc.gz",
    Format.MARKDOWN: "",  # a folder, which is sent as a ZIP file
}


@api.get("/export", **AS_FILE)
def export(
    served: App, collection: Opened, format: Format = Format.JSONL, all: bool = False, since: Text = ""
) -> Response:
    """The on-topic pages, or `all`, as a file. With `since`, only the rows to add, replace or delete."""
    ending = _ENDINGS.get(format, f".{format}")
    return Download(
        served.name, ending, lambda path: collection.export(path, format=format, all=all, since=since or None)
    )


@pages.get("/export")
def export_page(request: Request, collection: Opened) -> Response:
    return render(request, "export.html", status=collection.status(), formats=list(Format))


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Export", "/export", order=80)],
    references={
        "--all": Link("Add off-topic pages and duplicates", "/export#all"),
    },
)
