"""A new collection, and changes to its topic, seeds and limits."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field, ValidationError

from scenthound.collection import Collection
from scenthound.errors import ScenthoundError
from scenthound.plugins.jobs.validation import visible
from scenthound.settings import Reach
from scenthound.web import typed
from scenthound.web.context import Address, App, Given, Opened, Served, Text
from scenthound.web.failures import in_words
from scenthound.web.rendering import go_to, render

pages, api = APIRouter(), APIRouter(tags=["Collection"])

MAX_ITEMS = 5000  # of a list in one request

Addresses = Annotated[list[Address], Field(max_length=MAX_ITEMS)]
Texts = Annotated[list[Text], Field(max_length=MAX_ITEMS)]


class Wishes(Given):
    """A setting that is left out stays as it is, and null puts it back to its default. Seeds are added."""

    seeds: Addresses | None = None
    topic: Text | None = None
    keywords: Annotated[dict[Text, float], Field(max_length=MAX_ITEMS)] | None = None
    examples: Addresses | None = None
    counterexamples: Addresses | None = None
    languages: Texts | None = None
    preset: Literal["researchers", "reviews", "forum"] | None = None
    scope: Reach | None = None
    include: Texts | None = None
    exclude: Texts | None = None
    forms: bool | None = None
    max_pages: int | None = None
    max_pages_per_host: int | None = None
    max_depth: int | None = None
    max_time: Annotated[float | None, Field(description="Seconds for each run.")] = None
    min_harvest: float | None = None
    delay: Annotated[float | None, Field(description="Seconds between requests to a host.")] = None
    contact: Text | None = None
    requests_a_day: int | None = None
    freshness: float | None = None
    interval: Annotated[float | None, Field(description="Seconds between revisits of a page.")] = None
    hours: Annotated[Text | None, Field(description="When to revisit, such as 22:00-06:00.")] = None
    layers: Annotated[list[Literal["text", "images", "layout"]], Field(max_length=3)] | None = None
    image_hashes: bool | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


async def _fields(request: Request) -> dict[str, str]:
    """The boxes that are ticked under one name come as its lines."""
    form = await request.form(max_files=0)
    return {name: "\n".join(map(str, form.getlist(name))) for name in form}


Fields = Annotated[dict[str, str], Depends(_fields)]


@api.post("/collection", status_code=201)
def create(served: App, wishes: Wishes) -> dict[str, Any]:
    """Make the collection in the app's empty folder. Nothing is fetched until the crawl is started."""
    return visible(served.create(wishes.given()).settings)


@api.get("/settings")
def settings(collection: Opened) -> dict[str, Any]:
    """The settings that can be changed here."""
    return visible(collection.settings)


@api.patch("/settings")
def change(served: App, collection: Opened, wishes: Wishes) -> dict[str, Any]:
    """Add seeds, or change the topic or limits. A running crawl follows."""
    collection.steering.change(wishes.given(), allow_private=served.access.allow_private)
    return settings(collection)


@pages.get("/new")
def new_page(request: Request, served: App) -> Response:
    if served.has_collection:
        return go_to("/crawl")
    return render(request, "new.html", fields={"max_pages": "500", "scope": "domain"})


@pages.post("/new")
def new_form(request: Request, served: App, fields: Fields) -> Response:
    try:
        collection = served.create(Wishes(**typed.settings_in(fields)).given())
    except (ScenthoundError, ValidationError) as error:
        return render(request, "new.html", 400, fields=fields, error=in_words(error))
    collection.steering.start()
    return go_to("/crawl")


@pages.get("/crawl/settings")
def settings_page(request: Request, collection: Opened) -> Response:
    return render(request, "settings.html", fields=typed.fields_of(settings(collection)))


@pages.get("/changes/settings")
def schedule_page(request: Request, collection: Opened) -> Response:
    return render(request, "schedule.html", fields=typed.fields_of(settings(collection)))


@pages.post("/crawl/settings")
def settings_form(request: Request, served: App, collection: Opened, fields: Fields) -> Response:
    return _save(request, served, collection, fields, "settings.html") or go_to("/crawl", done="saved")


@pages.post("/changes/settings")
def schedule_form(request: Request, served: App, collection: Opened, fields: Fields) -> Response:
    return _save(request, served, collection, fields, "schedule.html") or go_to("/changes", done="saved")


def _save(
    request: Request, served: Served, collection: Collection, fields: dict[str, str], template: str
) -> Response | None:
    """If the settings are refused, the form again, with what was typed."""
    try:
        change(served, collection, Wishes(**typed.settings_in(fields)))
    except (ScenthoundError, ValidationError) as error:
        shown = typed.fields_of(settings(collection)) | fields
        return render(request, template, 400, fields=shown, error=in_words(error))
    return None
