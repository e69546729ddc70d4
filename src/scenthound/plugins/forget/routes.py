"""Erasing a page or a host, after showing what would go."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from scenthound.errors import ScenthoundError
from scenthound.plugins.forget.api import Forgotten
from scenthound.web.context import Address, Opened, RequestBody
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Routes

pages, api = APIRouter(), APIRouter(tags=["Collection"])


class Targets(RequestBody):
    targets: list[Address]
    dry_run: bool = False


@api.post("/forget")
def forget(collection: Opened, given: Targets) -> Forgotten:
    """Erase pages or hosts for good, from the archive too. `dry_run` only says what would be erased."""
    return collection.forget(given.targets, dry_run=given.dry_run)


@pages.get("/forget")
def forget_page(request: Request, collection: Opened, target: Address = "") -> Response:
    try:
        found = collection.forget([target.strip()], dry_run=True) if target.strip() else None
    except ScenthoundError as error:
        return render(request, "forget.html", 400, found=None, target=target, error=str(error))
    return render(request, "forget.html", found=found, target=target)


@pages.post("/forget")
def forget_form(collection: Opened, target: Annotated[Address, Form()]) -> Response:
    return go_to(
        "/forget", done="forgetting" if collection.forget([target.strip()]).is_pending else "forgotten"
    )


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Forget", "/forget", "crawl", 70)],
    panels={"page": "forget_link.html"},
    notices={
        "forgotten": "It is erased, and will not be requested again.",
        "forgetting": "It will not be requested again. The running crawl completes the erasure when it ends.",
    },
)
