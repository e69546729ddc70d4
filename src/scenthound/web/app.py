"""Putting the app together. In read-only mode, the routes that write or steer are not there at all."""

from importlib import metadata
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from scenthound.errors import ScenthoundError
from scenthound.plugins.alerts import routes as alerts
from scenthound.plugins.export import routes as export
from scenthound.plugins.forms import routes as forms
from scenthound.plugins.people import routes as people
from scenthound.plugins.records import routes as records
from scenthound.plugins.refresh import routes as changes
from scenthound.plugins.review import routes as review
from scenthound.plugins.search import routes as search
from scenthound.web import failures
from scenthound.web.access import Access
from scenthound.web.context import Served
from scenthound.web.middleware import HEADERS, AccessMiddleware
from scenthound.web.routes import crawl, home, metrics, page, settings

_PUBLIC = (search, people, records)
_OWNERS = (page, crawl, settings, export, review, changes, alerts, forms)


def create_app(path: Path, access: Access) -> FastAPI:
    app = FastAPI(
        title="scenthound",
        version=metadata.version("scenthound"),
        summary="Search, export and steer one collection.",
        docs_url=None,  # both of FastAPI's viewers load scripts from other hosts
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.served = Served(path, access)
    app.add_middleware(AccessMiddleware, access=access)
    for kind in (ScenthoundError, HTTPException, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, failures.answer)
    app.add_exception_handler(Exception, _answer_bug)

    pages = APIRouter(include_in_schema=False)
    api = APIRouter(
        responses={"default": {"model": failures.Failure, "description": "The cause and the next step."}},
        # The gate checks the token. This only describes it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else [],
    )
    pages.include_router(home.pages)
    for subject in _PUBLIC if access.read_only else (*_PUBLIC, *_OWNERS):
        pages.include_router(subject.pages)
        api.include_router(subject.api, prefix="/api/v1")
    if access.token:
        pages.include_router(home.signing_in)
    if not access.read_only:
        pages.include_router(people.owner_pages)
        api.include_router(people.owner_api, prefix="/api/v1")
        api.include_router(metrics.api)
    app.include_router(pages)
    app.include_router(api)
    app.mount("/static", StaticFiles(packages=[("scenthound.web", "static")]))
    return app


def _answer_bug(request: Request, error: Exception) -> Response:
    """Starlette sends this answer from outside the gate, and then logs the error."""
    response = failures.answer(request, error)
    response.headers.update(HEADERS)
    return response
