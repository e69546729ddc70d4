"""The two endpoints from which other collections pull."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from scenthound.core.pages.stored import stored_id
from scenthound.plugins.importing.sharing import MANIFEST_TYPE, MAX_PAGES_PER_REQUEST
from scenthound.web.context import Opened
from scenthound.web.routing import Routes

_IDS = rf"^[0-9a-f]{{16}}(,[0-9a-f]{{16}}){{0,{MAX_PAGES_PER_REQUEST - 1}}}$"

routes = Routes()


@routes.public_api.get("/share/manifest", response_class=Response, tags=["Sharing"])
def share_manifest(collection: Opened) -> Response:
    """List the shared pages, each as a little-endian int64 id and a float64 time of fetching."""
    return Response(collection.imports.sharing().manifest(), media_type=MANIFEST_TYPE)


@routes.public_api.get("/share/captures", response_class=Response, tags=["Sharing"])
def share_captures(collection: Opened, ids: Annotated[str, Query(pattern=_IDS)]) -> Response:
    """Return the current responses of up to 100 shared pages, as a packed WARC file."""
    captures = collection.imports.sharing().captures(map(stored_id, ids.split(",")))
    return StreamingResponse(captures, media_type="application/warc")
