"""The ways in: the home page, signing in, and the list of the API's routes."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from scenthound.plugins.people.routes import PagedSelection, people_page
from scenthound.plugins.search.routes import Search, search_page
from scenthound.web.context import App, Opened, Text
from scenthound.web.middleware import TOKEN_COOKIE
from scenthound.web.rendering import go_to, render

pages, signing_in = APIRouter(), APIRouter()

_OWN_PAGE = re.compile(r"/(?:[a-z][!-~]*)?")  # never //host, which is another site


@pages.get("/")
def home(request: Request, collection: Opened) -> Response:
    if collection.settings.preset == "researchers":
        return people_page(request, collection, PagedSelection())
    return search_page(request, collection, Search())


@pages.get("/api")
def api_page(request: Request) -> Response:
    routes = [
        {"path": path, "method": method, "subject": route["tags"][0], "does": route["description"]}
        for path, methods in request.app.openapi()["paths"].items()
        for method, route in methods.items()
    ]
    return render(request, "api.html", routes=routes)


@signing_in.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in.html", is_stranger=True, then="/")


@signing_in.post("/sign-in")
def sign_in(
    request: Request, served: App, token: Annotated[Text, Form()] = "", then: Annotated[str, Form()] = "/"
) -> Response:
    if not served.access.accepts(token := token.strip()):
        return render(
            request, "sign_in.html", 401, is_stranger=True, then=then, error="That is not the token."
        )
    response = go_to(then if _OWN_PAGE.fullmatch(then) else "/")
    response.set_cookie(TOKEN_COOKIE, token, httponly=True, secure=request.url.scheme == "https")
    return response
