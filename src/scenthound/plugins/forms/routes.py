"""The search forms that the crawl has met, and the owner's say over them."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from scenthound.core.reports.browsing import Listing
from scenthound.errors import ScenthoundError
from scenthound.plugins.forms.api import FormDetail, FormSummary
from scenthound.web.context import Limit, Offset, Opened, RequestBody, Text
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Reference, Routes

pages, api = APIRouter(prefix="/forms"), APIRouter(prefix="/forms", tags=["Forms"])

_ROWS = 50


class Values(RequestBody):
    field: Text
    values: list[Text]


class TypedValues(RequestBody):
    """For each field in turn: its name, its values one to a line, and those that the page first showed."""

    field: list[Text]
    values: list[str] = Field(default_factory=list)
    shown: list[str] = Field(default_factory=list)


class QueryLimit(RequestBody):
    queries: int


@api.get("")
def forms(
    collection: Opened, host: Text = "", verdict: Text = "", limit: Limit = _ROWS, offset: Offset = 0
) -> Listing[FormSummary]:
    """Each form with its verdict, reasons, fields and yield, the most productive first."""
    found = collection.forms.list(host=host or None, verdict=verdict or None, limit=limit, offset=offset)
    return Listing(found.forms, found.total)


@api.get("/{key}")
def form(collection: Opened, key: str) -> FormDetail:
    """One form, with what would be sent to it. Nothing is sent."""
    return collection.forms.show(key)


@api.post("/{key}/allow", status_code=204)
def allow(collection: Opened, key: str) -> None:
    """Have a form sent, unless it is vetoed."""
    collection.forms.allow(key)


@api.post("/{key}/deny", status_code=204)
def deny(collection: Opened, key: str) -> None:
    """Never send a form."""
    collection.forms.deny(key)


@api.put("/{key}/values", status_code=204)
def give(collection: Opened, key: str, given: Values) -> None:
    """Have every query carry one of these values in a field. With none, the crawler chooses."""
    collection.forms.give(key, given.field, given.values)


@api.put("/{key}/limit", status_code=204)
def limit(collection: Opened, key: str, given: QueryLimit) -> None:
    """Set the most queries that a form is asked."""
    collection.forms.limit(key, given.queries)


@pages.get("")
def forms_page(
    request: Request, collection: Opened, host: Text = "", verdict: Text = "", offset: Offset = 0
) -> Response:
    found = forms(collection, host, verdict, _ROWS, offset)
    return render(request, "forms.html", forms=found, offset=offset, rows=_ROWS)


@pages.get("/{key}")
def form_page(request: Request, collection: Opened, key: str) -> Response:
    return render(request, "form.html", detail=form(collection, key), typed={})


@pages.post("/{key}/decide")
def decide_form(collection: Opened, key: str, allowed: Annotated[bool, Form()]) -> Response:
    (allow if allowed else deny)(collection, key)
    return go_to(f"/forms/{key}", done="decided")


@pages.post("/{key}/values")
def give_form(
    request: Request, collection: Opened, key: str, given: Annotated[TypedValues, Form()]
) -> Response:
    """Save every field that was edited. If one is refused, show the form again with what was typed."""
    typed, shown = (
        dict(zip(given.field, given.values, strict=False)),
        dict(zip(given.field, given.shown, strict=False)),
    )
    try:
        for name, text in typed.items():
            if name not in shown or text.splitlines() != shown[name].splitlines():
                collection.forms.give(key, name, text.splitlines())
    except ScenthoundError as error:
        return render(request, "form.html", 400, detail=form(collection, key), typed=typed, error=str(error))
    return go_to(f"/forms/{key}", done="decided")


@pages.post("/{key}/limit")
def limit_form(collection: Opened, key: str, given: Annotated[QueryLimit, Form()]) -> Response:
    limit(collection, key, given)
    return go_to(f"/forms/{key}", done="decided")


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Forms", "/forms", order=70)],
    notices={"decided": "Your choice is saved."},
    references={
        "scenthound forms": Reference("Forms", "/forms"),
    },
)
