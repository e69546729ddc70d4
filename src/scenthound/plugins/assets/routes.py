"""The gallery of images, and the replay of archived pages."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from scenthound.core.pages.stored import public_id, stored_id
from scenthound.core.reports.browsing import Listing
from scenthound.core.storage.schema import versions
from scenthound.core.urls import id_of
from scenthound.errors import NotFound
from scenthound.plugins.assets import replay
from scenthound.plugins.assets.api import Image
from scenthound.plugins.assets.settings import AssetSettings
from scenthound.web.context import Limit, Offset, Opened, Text
from scenthound.web.downloads import AS_FILE, Download
from scenthound.web.mounting import name_in, with_prefix
from scenthound.web.rendering import render
from scenthound.web.routing import MenuItem, Routes

pages, api = APIRouter(), APIRouter(tags=["Images"])

_ROWS = 48
_IMAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"  # SVG can hold scripts
)

Version = Annotated[int | None, Query(ge=1, le=2**31 - 1)]


@api.get("/images")
def images(
    collection: Opened, q: Text = "", all: bool = False, limit: Limit = _ROWS, offset: Offset = 0
) -> Listing[Image]:
    """The images that have all these words in their alt text, their caption or the text around them."""
    return collection.images.search(q, all=all, limit=limit, offset=offset)


@api.get("/images/export", **AS_FILE)
def export_images(
    collection: Opened, q: Text = "", all: bool = False, format: Literal["csv", "jsonl", "files"] = "csv"
) -> Response:
    """The matching images as a table, or their files in a ZIP archive."""
    ending = "" if format == "files" else f".{format}"
    return Download("images", ending, lambda path: collection.images.export(path, q, all=all))


@api.get("/images/{id}/file", **AS_FILE)
def image_file(collection: Opened, id: str) -> Response:
    """An image as it was archived."""
    kind, content = collection.images.read(id)
    return Response(content, media_type=kind, headers={"Content-Security-Policy": _IMAGE_POLICY})


@pages.get("/images")
def gallery_page(
    request: Request, collection: Opened, q: Text = "", all: bool = False, offset: Offset = 0
) -> Response:
    found = images(collection, q, all, _ROWS, offset)
    page_ids = {image.page: public_id(id_of(image.page)) for image in found.items}
    return render(
        request, "images.html", found=found, page_ids=page_ids, q=q, all=all, offset=offset, rows=_ROWS
    )


@pages.get("/pages/{id}/replay")
def replay_page(request: Request, collection: Opened, id: str, version: Version = None) -> Response:
    page = collection.browsing.page(id)
    with collection.browsing.folder.database.read() as db:
        query = select(*versions.c["number", "fetched_at", "media"]).where(
            versions.c.page == stored_id(page.id)
        )
        rows = {row.number: row for row in db.execute(query.order_by(versions.c.number))}
    if (version or max(rows)) not in rows:
        raise NotFound(f"This page has no version {version}. The latest is {max(rows)}.")
    has_assets = AssetSettings.of(collection.settings).assets
    return render(
        request,
        "replay.html",
        page=page,
        versions=rows,
        shown=rows[version or max(rows)],
        has_assets=has_assets,
    )


@pages.get("/pages/{id}/replay/{version}")
def replay_frame(request: Request, collection: Opened, id: str, version: int) -> Response:
    markup = replay.replayed(
        collection.browsing.folder, collection.browsing.page(id).id, min(max(version, 0), 2**31 - 1)
    )
    headers = {"Content-Security-Policy": replay.POLICY, "X-DNS-Prefetch-Control": "off"}
    return HTMLResponse(with_prefix(markup, name_in(request.scope)).encode(errors="replace"), headers=headers)


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[
        MenuItem("Images", "/images", order=25, is_shown=lambda settings: AssetSettings.of(settings).assets),
        MenuItem("Replay", "/pages/{id}/replay", "page", 15),
    ],
)
