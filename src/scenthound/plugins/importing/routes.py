"""Importing an uploaded archive, and the two endpoints from which other collections pull."""

import re
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Query, Request, Response, UploadFile
from fastapi.responses import StreamingResponse

from scenthound.core.pages.stored import stored_id
from scenthound.errors import ScenthoundError
from scenthound.plugins.importing.api import Imported
from scenthound.plugins.importing.sharing import MANIFEST_TYPE, MAX_PAGES_PER_REQUEST
from scenthound.web.context import Opened
from scenthound.web.middleware import MAX_UPLOAD_BYTES
from scenthound.web.rendering import render
from scenthound.web.routing import MenuItem, Routes

_IDS = rf"^[0-9a-f]{{16}}(,[0-9a-f]{{16}}){{0,{MAX_PAGES_PER_REQUEST - 1}}}$"

routes = Routes(
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Import", "/import", "crawl", 65)],
    upload_paths=["/import", "/api/v1/import"],
)


@routes.api.post("/import", tags=["Collection"])
def import_file(collection: Opened, file: UploadFile) -> Imported:
    """Take in the pages of an uploaded WARC or WACZ file."""
    name = re.sub(r"[^\w.-]+", "-", file.filename or "", flags=re.ASCII)[-100:].strip(".-") or "upload"
    with TemporaryDirectory(prefix="scenthound-") as scratch:
        with Path(scratch, name).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        try:
            return collection.imports.add(Path(scratch, name))[0]
        except ScenthoundError as error:
            raise ScenthoundError(str(error).replace(copy.name, name), code=error.code) from None


@routes.pages.get("/import")
def import_page(request: Request, collection: Opened) -> Response:
    return render(request, "import.html", imported=None, max_bytes=MAX_UPLOAD_BYTES)


@routes.pages.post("/import")
def import_form(request: Request, collection: Opened, file: UploadFile) -> Response:
    page = partial(render, request, "import.html", max_bytes=MAX_UPLOAD_BYTES)
    try:
        return page(imported=import_file(collection, file))
    except ScenthoundError as error:
        return page(400, imported=None, error=str(error))


@routes.public_api.get("/share/manifest", response_class=Response, tags=["Sharing"])
def share_manifest(collection: Opened) -> Response:
    """List the shared pages, each as a little-endian int64 id and a float64 time of fetching."""
    return Response(collection.imports.sharing().manifest(), media_type=MANIFEST_TYPE)


@routes.public_api.get("/share/captures", response_class=Response, tags=["Sharing"])
def share_captures(collection: Opened, ids: Annotated[str, Query(pattern=_IDS)]) -> Response:
    """Return the current responses of up to 100 shared pages, as a packed WARC file."""
    captures = collection.imports.sharing().captures(map(stored_id, ids.split(",")))
    return StreamingResponse(captures, media_type="application/warc")
