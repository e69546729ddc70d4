"""What has changed, the versions of a page, and refreshing."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from scenthound.core.reports.browsing import Listing
from scenthound.errors import ScenthoundError
from scenthound.plugins.jobs.api import Activity
from scenthound.plugins.refresh.events import events_of, recent_start
from scenthound.plugins.refresh.history import Change, Diff, Version
from scenthound.web.context import Limit, Offset, Opened, Text
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Reference, Routes

pages, api = APIRouter(), APIRouter(tags=["Changes"])

_ROWS = 50

Since = Annotated[Text, Query(description="Such as 2026-03-01, yesterday or 3d.")]
All = Annotated[bool, Query(description="Also pages that no export holds, such as those off topic.")]
Address = Annotated[Text, Query(description="A part of the address, in which * stands for anything.")]
Topic = Annotated[Text, Query(description="Subjects separated by commas. A page has all the words of one.")]
Layer = Literal["", "text", "images", "layout"]
Flag = Annotated[bool, Form()]


@api.get("/changes")
def changes(
    collection: Opened,
    since: Since = "",
    layer: Layer = "",
    all: All = False,
    url: Address = "",
    topic: Topic = "",
    limit: Limit = _ROWS,
    offset: Offset = 0,
) -> Listing[Change]:
    """New, changed and removed pages since a time, or else those of the latest refresh."""
    layers = [layer] if layer else []
    found = collection.history.changes(
        since or None, layers=layers, all=all, url=url, topic=topic, limit=limit, offset=offset
    )
    return Listing(found.changes, found.total)


@api.post("/refresh", status_code=202)
def refresh(collection: Opened, all: bool = False, watch: bool = False) -> Activity:
    """Revisit the pages that are due, or `all`. A `watch` goes on until it is paused."""
    collection.steering.refresh(all=all, watch=watch)
    return collection.steering.activity()


@api.get("/pages/{id}/versions")
def versions(collection: Opened, id: str, limit: Limit = _ROWS, offset: Offset = 0) -> Listing[Version]:
    """A page's versions, newest first."""
    found = collection.history.versions(collection.browsing.page(id).url)[::-1]
    return Listing(found[offset : offset + limit], len(found))


@api.get("/pages/{id}/diff")
def diff(collection: Opened, id: str, old: int | None = None, new: int | None = None) -> Diff:
    """How two versions differ: by default the latest and the one before it."""
    return collection.history.diff(collection.browsing.page(id).url, old, new)


@api.post("/pages/{id}/opened", status_code=204)
def opened(collection: Opened, id: str) -> None:
    """Note that someone opened this page from search, which has it revisited more often."""
    collection.history.count_open(id)


@pages.get("/changes")
def changes_page(
    request: Request,
    collection: Opened,
    since: Since = "",
    layer: Layer = "",
    all: All = False,
    url: Address = "",
    topic: Topic = "",
    offset: Offset = 0,
) -> Response:
    state: dict[str, Any] = {"now": collection.steering.activity(), "checks": collection.history.checks()}
    # By default the page shows the latest refreshes that found something, and not an empty one after them.
    recent = state["recent"] = None if since else recent_start(collection.browsing.folder)
    try:
        found = changes(
            collection, recent.isoformat() if recent else since, layer, all, url, topic, _ROWS, offset
        )
    except ScenthoundError as error:
        return render(request, "changes.html", 400, changes=None, error=str(error), **state)
    return render(request, "changes.html", changes=found, offset=offset, rows=_ROWS, **state)


@pages.post("/changes/refresh")
def refresh_form(collection: Opened, all: Flag = False, watch: Flag = False) -> Response:
    refresh(collection, all, watch)
    return go_to("/changes")


@pages.post("/changes/pause")
def pause_form(collection: Opened) -> Response:
    collection.steering.pause()
    return go_to("/changes")


@pages.get("/pages/{id}/versions")
def versions_page(
    request: Request,
    collection: Opened,
    id: str,
    old: int | None = None,
    new: int | None = None,
    offset: Offset = 0,
) -> Response:
    found = versions(collection, id, _ROWS, offset)
    return render(
        request,
        "versions.html",
        page=collection.browsing.page(id),
        versions=found,
        diff=diff(collection, id, old, new) if found.total > 1 else None,
        offset=offset,
        rows=_ROWS,
    )


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[
        MenuItem("Changes", "/changes", order=60),
        MenuItem("Changed pages", "/changes", "changes", 10),
        MenuItem("Schedule", "/changes/settings", "changes", 30),
        MenuItem("Versions", "/pages/{id}/versions", "page", 30),
    ],
    template_globals={"page_events": lambda collection, id: events_of(collection.browsing.folder, id)},
    panels={"page": "history_panel.html"},
    references={
        "--freshness": Reference("Share to keep up to date", "/changes/settings#freshness"),
        "--interval": Reference("Time between revisits", "/changes/settings#interval"),
        "--hours": Reference("Only in these hours", "/changes/settings#hours"),
        "--requests-a-day": Reference("Requests a day", "/changes/settings#requests_a_day"),
    },
)
