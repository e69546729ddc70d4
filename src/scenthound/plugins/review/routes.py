"""Teaching the page model: the pages worth a label, the labels given, and the words that it has learned."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from scenthound.collection import Collection
from scenthound.core.reports.browsing import Listing
from scenthound.plugins.review.api import Labelled, Question, Words
from scenthound.plugins.search.snippets import opening
from scenthound.web.context import Address, Limit, Offset, Opened, RequestBody, Text
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Reference, Routes

pages, api = APIRouter(), APIRouter(tags=["Review"])

_ROWS = 50
_WORDS = 12  # on each side
_MAX_SKIPPED = 40  # that the page's address remembers; an earlier one may then be offered again

Skipped = Annotated[Text, Query(description="The ids of pages not to offer, parted by spaces.")]


class LabelBody(RequestBody):
    wanted: bool


@api.get("/review")
def review(collection: Opened, limit: Limit = 10) -> Listing[Question]:
    """The pages whose labels would teach most, the most instructive first."""
    found = collection.teaching.review(limit)
    return Listing(found, len(found))


@api.get("/review/words")
def words(collection: Opened, limit: Limit = _WORDS) -> Words:
    """The words that weigh most for the topic, and against it."""
    return collection.teaching.words(limit)


@api.get("/labels")
def labels(collection: Opened, limit: Limit = _ROWS, offset: Offset = 0) -> Listing[Labelled]:
    """The labels and examples that the model is taught by."""
    return Listing(collection.teaching.labels(limit, offset), collection.teaching.label_count())


@api.put("/pages/{id}/label", status_code=204)
def label(collection: Opened, id: str, given: LabelBody) -> None:
    """Say whether a page is wanted. That holds for the page, and retrains the model."""
    collection.teaching.label(collection.browsing.page(id).url, given.wanted)


@api.delete("/pages/{id}/label", status_code=204)
def unlabel(collection: Opened, id: str) -> None:
    """Take a label back, and let the model judge the page again."""
    collection.teaching.unlabel(collection.browsing.page(id).url)


@pages.get("/review")
def review_page(
    request: Request, collection: Opened, skipped: Skipped = "", last: Text = "", again: Text = ""
) -> Response:
    """`last` is the page that was just labelled, and `again` the one whose label was just taken back."""
    browsing, passed = collection.browsing, skipped.split()[-_MAX_SKIPPED:]
    offered = (each.id for each in review(collection, len(passed) + 1).items if each.id not in passed)
    id = again or next(offered, None)
    return render(
        request,
        "review.html",
        page=browsing.page(id) if id else None,
        last=browsing.page(last) if last else None,
        opening=opening,
        skipped=passed,
        words=words(collection),
        label_count=collection.teaching.label_count(),
    )


@pages.post("/review/{id}")
def review_form(
    collection: Opened, id: str, wanted: Annotated[bool | None, Form()] = None, skipped: Skipped = ""
) -> Response:
    _relabel(collection, id, wanted)
    return go_to("/review", skipped=skipped, **{"again" if wanted is None else "last": id})


@pages.post("/pages/{id}/label")
def label_form(collection: Opened, id: str, wanted: Annotated[bool | None, Form()] = None) -> Response:
    _relabel(collection, id, wanted)
    return go_to(f"/pages/{id}", done="unlabelled" if wanted is None else "labelled")


@pages.get("/review/labels")
def labels_page(request: Request, collection: Opened, offset: Offset = 0) -> Response:
    return render(request, "labels.html", labels=labels(collection, _ROWS, offset), offset=offset, rows=_ROWS)


@pages.post("/unlabel")
def unlabel_form(collection: Opened, url: Annotated[Address, Form()]) -> Response:
    collection.teaching.unlabel(url)
    return go_to("/review/labels", done="unlabelled")


def _relabel(collection: Collection, id: str, wanted: bool | None) -> None:
    """A form that gives neither answer takes the label back."""
    if wanted is None:
        unlabel(collection, id)
    else:
        label(collection, id, LabelBody(wanted=wanted))


routes = Routes(
    pages=pages,
    api=api,
    templates=Path(__file__).with_name("templates"),
    menu=[MenuItem("Review", "/review", order=50)],
    notices={
        "labelled": "The label is saved, and the model has learned from it.",
        "unlabelled": "The label is taken back.",
    },
    panels={"page": "label_panel.html"},
    references={
        "scenthound label DIR": Reference("Your labels", "/review/labels"),
    },
)
