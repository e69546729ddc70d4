"""The directory of people. Anyone may search it; only the owner corrects and removes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field, Json

from scenthound.collection import Collection
from scenthound.errors import NotFound, ScenthoundError
from scenthound.plugins.people.facts import Person
from scenthound.plugins.records.settings import RecordSettings
from scenthound.web.context import Limit, Offset, Opened, RequestBody, Text
from scenthound.web.downloads import AS_FILE, Download
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Reference, Routes

pages, api = APIRouter(prefix="/people"), APIRouter(prefix="/people", tags=["People"])
owner_pages, owner_api = APIRouter(prefix="/people"), APIRouter(prefix="/people", tags=["People"])

MAX_FACET_VALUES = 30
_ROWS = 20
_FACETS = ("tied_to", "country", "field", "institution", "title", "studied_at")


class Selection(BaseModel):
    """A value in double quotes must match whole."""

    q: Annotated[Text, Field(description="A field of research, a name or an institution.")] = ""
    tied_to: Annotated[Text, Field(description="A country of study, past work or origin.")] = ""
    abroad: Annotated[bool, Field(description="Now working outside the country of `tied_to`.")] = False
    country: Annotated[Text, Field(description="Of the present post.")] = ""
    institution: Text = ""
    title: Text = ""
    studied_at: Text = ""
    field: Text = ""

    def filters(self) -> dict[str, Any]:
        return self.model_dump(include=Selection.model_fields.keys() - {"q"})


class PagedSelection(Selection):
    limit: Limit = 20
    offset: Offset = 0


class ExportedSelection(Selection):
    format: Literal["csv", "jsonl"] = "csv"


class PersonPatch(RequestBody):
    """An empty value clears a field, and null gives it back to the person's pages."""

    name: Text | None = None
    title: Text | None = None
    institution: Text | None = None
    department: Text | None = None
    country: Text | None = None
    email: Text | None = None
    interests: Annotated[Text | None, Field(description="Parted by semicolons.")] = None


class PersonForm(PersonPatch):
    shown: Json[dict[str, str]] | None = None  # the values that the form began with


class TieVerdict(RequestBody):
    is_tied: Annotated[bool | None, Field(description="Null takes the verdict back.")]


@dataclass(frozen=True, slots=True)
class Directory:
    items: list[Person]
    total: int
    facets: dict[str, dict[str, int]]


@api.get("")
def people(collection: Opened, params: Annotated[PagedSelection, Query()]) -> Directory:
    """The people who match, with counts by tie, country, field, institution, title and place of study."""
    people, filters = collection.people, params.filters()
    found = people.search(params.q, limit=params.limit, offset=params.offset, **filters)
    facets = {by: dict(people.counts(by, params.q, **filters)[:MAX_FACET_VALUES]) for by in _FACETS}
    return Directory(list(found), found.total, facets)


@api.get("/export", **AS_FILE)
def export_people(collection: Opened, params: Annotated[ExportedSelection, Query()]) -> Response:
    """The same selection as a file."""
    return Download(
        "people",
        f".{params.format}",
        lambda path: collection.people.export(path, params.q, **params.filters()),
    )


@api.get("/by-id/{id}")
def person(collection: Opened, id: str) -> Person:
    """One person, with the quotes that tie them to countries."""
    return collection.people.get(id)


@owner_api.patch("/by-id/{id}")
def correct(collection: Opened, id: str, given: PersonPatch) -> Person:
    """Set fields for good."""
    return collection.people.correct(id, **given.model_dump(exclude_unset=True))


@owner_api.get("/doubtful")
def doubtful(collection: Opened, params: Annotated[PagedSelection, Query()]) -> Directory:
    """The people who have ties that wait for review, with those ties as their evidence."""
    found = collection.people.doubtful(params.q, limit=params.limit, offset=params.offset, **params.filters())
    return Directory(list(found), found.total, {})


@owner_api.put("/by-id/{id}/ties/{country}")
def review_tie(collection: Opened, id: str, country: str, given: TieVerdict) -> Person:
    """Accept or reject a person's tie to a country."""
    return collection.people.review(id, country, given.is_tied)


@owner_api.get("/by-id/{id}/mentions")
def mentions(collection: Opened, id: str) -> list[str]:
    """The addresses of other pages that name a person."""
    return collection.people.mentions(id)


@owner_api.delete("/by-id/{id}", status_code=204)
def remove(collection: Opened, id: str, with_mentions: bool = False) -> None:
    """Take a person out for good, and erase their pages. `with_mentions` erases those that name them too."""
    collection.people.remove(id, with_mentions=with_mentions)


@pages.get("")
def people_page(request: Request, collection: Opened, params: Annotated[PagedSelection, Query()]) -> Response:
    try:
        found = people(collection, params)
    except ScenthoundError as error:
        return render(request, "people.html", 400, params=params, found=None, waiting=0, error=str(error))
    waiting, countries = collection.people.doubtful(limit=0).total, collection.people.countries()
    return render(request, "people.html", params=params, found=found, countries=countries, waiting=waiting)


@owner_pages.get("/ties/doubtful")
def doubtful_page(request: Request, collection: Opened, offset: Offset = 0) -> Response:
    found, countries = collection.people.doubtful(limit=_ROWS, offset=offset), collection.people.countries()
    return render(request, "doubtful_ties.html", found=found, countries=countries, offset=offset, rows=_ROWS)


@owner_pages.post("/{id}/ties/{country}")
def review_form(collection: Opened, id: str, country: str, is_tied: Annotated[bool, Form()]) -> Response:
    collection.people.review(id, country, is_tied)
    return go_to("/people/ties/doubtful", done="reviewed")


@pages.get("/{id}")
def person_page(request: Request, collection: Opened, id: str) -> Response:
    return _card(request, collection, id, {})


@owner_pages.post("/{id}")
def correct_form(
    request: Request, collection: Opened, id: str, given: Annotated[PersonForm, Form()]
) -> Response:
    """Correct only the fields that were edited, so that an older tab reverts nothing."""
    typed = {name: getattr(given, name) or "" for name in PersonPatch.model_fields}
    shown = _fields_of(person(collection, id)) | (given.shown or {})
    edited = {name: value for name, value in typed.items() if value.split() != shown[name].split()}
    try:
        collection.people.correct(id, **edited)
    except ScenthoundError as error:
        return _card(request, collection, id, edited, str(error))
    return go_to(f"/people/{id}", **_filters_in(request), done="corrected")


@owner_pages.get("/{id}/remove")
def remove_page(request: Request, collection: Opened, id: str) -> Response:
    return render(request, "remove.html", person=person(collection, id), mentions=mentions(collection, id))


@owner_pages.post("/{id}/remove")
def remove_form(
    request: Request, collection: Opened, id: str, with_mentions: Annotated[bool, Form()] = False
) -> Response:
    with suppress(NotFound):  # a second click has nobody left to remove
        remove(collection, id, with_mentions)
    return go_to("/people", **_filters_in(request), done="removed")


def _filters_in(request: Request) -> dict[str, str]:
    """Return the directory's filters, which a person's pages pass on in their URLs."""
    return {name: value for name, value in request.query_params.items() if name in Selection.model_fields}


def _card(
    request: Request, collection: Collection, id: str, typed: dict[str, str], error: str | None = None
) -> Response:
    found, countries = person(collection, id), collection.people.countries()
    shown = _fields_of(found)
    status = 400 if error else 200
    return render(
        request,
        "person.html",
        status,
        person=found,
        countries=countries,
        shown=shown,
        fields=shown | typed,
        error=error,
    )


def _fields_of(person: Person) -> dict[str, str]:
    fields = {name: getattr(person, name) or "" for name in PersonPatch.model_fields}
    return fields | {"interests": "; ".join(person.interests)}


routes = Routes(
    public_pages=pages,
    public_api=api,
    pages=owner_pages,
    api=owner_api,
    templates=Path(__file__).with_name("templates"),
    menu=[
        MenuItem(
            "People",
            "/people",
            order=10,
            is_public=True,
            is_shown=lambda settings: RecordSettings.of(settings).preset == "researchers",
        )
    ],
    notices={
        "corrected": "The correction is saved, and will outlast later crawls.",
        "reviewed": "The verdict is saved, and will outlast later crawls.",
        "removed": "The person is removed. Their pages are forgotten, and will not be fetched again.",
    },
    references={
        "--abroad": Reference("Abroad"),
        "--tied-to": Reference("Tied to"),
        "scenthound people": Reference("People", "/people"),
    },
)
