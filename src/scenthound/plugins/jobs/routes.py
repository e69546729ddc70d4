"""Watching a crawl, and starting, pausing and fencing it."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from scenthound.core.reports.browsing import Host, Listing, Miss, Waiting
from scenthound.core.reports.harvest import Harvest
from scenthound.core.reports.status import Status
from scenthound.core.reports.timeline import Timeline
from scenthound.plugins.jobs.api import Activity, Phase
from scenthound.web.context import Given, Limit, Offset, Opened, Text
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import Link, MenuItem, Routes

pages, api = APIRouter(prefix="/crawl"), APIRouter(tags=["Crawl"])

_ROWS = 50
_GLIMPSE = 8  # rows of a list on the overview


class Blocked(Given):
    host: Text


@api.get("/status")
def status(collection: Opened) -> Status:
    """Progress, harvest, workers, errors by cause, and why the crawl stopped."""
    return collection.status()


@api.get("/crawl")
def activity(collection: Opened) -> Activity:
    """Whether a run is starting, running, stopping or stopped, and why the last one did not start."""
    return collection.steering.activity()


@api.post("/crawl/start", status_code=202)
def start(collection: Opened) -> Activity:
    """Start the crawl, or resume it, as a process that outlives the app."""
    collection.steering.start()
    return activity(collection)


@api.post("/crawl/pause", status_code=202)
def pause(collection: Opened) -> Activity:
    """Stop the run after its requests in flight."""
    collection.steering.pause()
    return activity(collection)


@api.get("/crawl/timeline")
def timeline(collection: Opened) -> Timeline:
    """The points of the harvest and rate plots."""
    return collection.browsing.timeline()


@api.get("/crawl/harvest")
def harvest(collection: Opened) -> Harvest:
    """On-topic pages by request: over time, by depth and by host, and whether the crawl still pays."""
    return collection.teaching.harvest()


@api.get("/crawl/waiting")
def waiting(collection: Opened, limit: Limit = _ROWS, offset: Offset = 0) -> Listing[Waiting]:
    """The best links that the crawl has yet to follow."""
    return collection.browsing.waiting(limit=limit, offset=offset)


@api.get("/crawl/misses")
def misses(collection: Opened, reason: Text, limit: Limit = _ROWS, offset: Offset = 0) -> Listing[Miss]:
    """The URLs that failed or were skipped for one of the reasons in the status."""
    return collection.browsing.misses(reason, limit=limit, offset=offset)


@api.get("/hosts")
def hosts(collection: Opened, limit: Limit = _ROWS, offset: Offset = 0) -> Listing[Host]:
    """Hosts, those with the most requests first."""
    return collection.browsing.hosts(limit=limit, offset=offset)


@api.post("/hosts/block", status_code=204)
def block(collection: Opened, given: Blocked) -> None:
    """Make no more requests to a host or its subdomains."""
    collection.steering.block(given.host)


@api.post("/hosts/unblock", status_code=204)
def unblock(collection: Opened, given: Blocked) -> None:
    """Lift a block."""
    collection.steering.unblock(given.host)


@pages.get("")
def overview_page(request: Request, collection: Opened, seen: Text = "") -> Response:
    """The page asks for itself again and again, and says what it has `seen`, so that a still one stays."""
    now, status = activity(collection), collection.status()
    validators = f"{now.phase} {status.started_at} {status.on_topic} {bool(now.error)}"
    if seen == validators and now.phase is Phase.STOPPED:
        return Response(status_code=204)
    can_go_on = now.phase is Phase.STOPPED and status.pages and status.waiting
    return render(
        request,
        "crawl.html",
        outlook=collection.teaching.outlook() if can_go_on and collection.settings.has_topic else None,
        now=now,
        validators=validators,
        status=status,
        timeline=timeline(collection),
        hosts=hosts(collection, _GLIMPSE),
        waiting=waiting(collection, _GLIMPSE),
    )


@pages.post("/start")
def start_form(collection: Opened) -> Response:
    start(collection)
    return go_to("/crawl")


@pages.post("/pause")
def pause_form(collection: Opened) -> Response:
    pause(collection)
    return go_to("/crawl")


@pages.get("/harvest")
def harvest_page(request: Request, collection: Opened) -> Response:
    return render(request, "harvest.html", harvest=harvest(collection))


@pages.get("/waiting")
def waiting_page(request: Request, collection: Opened, offset: Offset = 0) -> Response:
    found = waiting(collection, _ROWS, offset)
    return render(request, "waiting.html", waiting=found, offset=offset, rows=_ROWS)


@pages.get("/misses")
def misses_page(request: Request, collection: Opened, reason: Text, offset: Offset = 0) -> Response:
    found = misses(collection, reason, _ROWS, offset)
    return render(request, "misses.html", misses=found, reason=reason, offset=offset, rows=_ROWS)


@pages.get("/hosts")
def hosts_page(request: Request, collection: Opened, offset: Offset = 0) -> Response:
    return render(request, "hosts.html", hosts=hosts(collection, _ROWS, offset), offset=offset, rows=_ROWS)


@pages.post("/block")
def block_form(collection: Opened, given: Annotated[Blocked, Form()]) -> Response:
    block(collection, given)
    return go_to("/crawl/hosts", done="blocked")


@pages.post("/unblock")
def unblock_form(collection: Opened, given: Annotated[Blocked, Form()]) -> Response:
    unblock(collection, given)
    return go_to("/crawl/hosts", done="unblocked")


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[
        MenuItem("Crawl", "/crawl", order=40),
        MenuItem("Overview", "/crawl", "crawl", 10),
        MenuItem("Harvest", "/crawl/harvest", "crawl", 20),
        MenuItem("Hosts", "/crawl/hosts", "crawl", 30),
        MenuItem("Waiting", "/crawl/waiting", "crawl", 40),
        MenuItem("Settings", "/crawl/settings", "crawl", 60),
    ],
    notices={
        "saved": "The settings are saved. Whatever is running follows them in a moment.",
        "blocked": "The host is blocked. Its stored pages stay.",
        "unblocked": "The host is no longer blocked.",
    },
    references={
        "--topic": Link("Topic", "/crawl/settings#topic"),
        "--keyword": Link("Keywords", "/crawl/settings#keywords"),
        "--example": Link("Wanted pages", "/crawl/settings#examples"),
        "--counterexample": Link("Unwanted pages", "/crawl/settings#counterexamples"),
        "--language": Link("Languages", "/crawl/settings#languages"),
        "--preset": Link("Collect", "/crawl/settings#preset"),
        "--seeds": Link("Seeds", "/crawl/settings#seeds"),
        "--scope": Link("Stay within", "/crawl/settings#scope"),
        "--forms": Link("Search forms", "/crawl/settings#forms"),
        "--include": Link("Follow only", "/crawl/settings#include"),
        "--exclude": Link("Never request", "/crawl/settings#exclude"),
        "--max-pages": Link("Budget", "/crawl/settings#max_pages"),
        "--max-pages-per-host": Link("Requests to one host", "/crawl/settings#max_pages_per_host"),
        "--max-time": Link("Time for each run", "/crawl/settings#max_time"),
        "--max-depth": Link("Links from a seed", "/crawl/settings#max_depth"),
        "--min-harvest": Link("Least harvest", "/crawl/settings#min_harvest"),
        "--delay": Link("Pause between requests", "/crawl/settings#delay"),
        "--contact": Link("Contact", "/crawl/settings#contact"),
    },
)
