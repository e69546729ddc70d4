"""The home page, signing in, and the list of the API's routes."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from starlette.types import Receive, Scope, Send

from scenthound.web.context import App, ServedFolder, Text
from scenthound.web.rendering import go_to, render

pages, signing_in = APIRouter(), APIRouter()

_OWN_PAGE = re.compile(r"/(?:[a-z][!-~]*)?")  # never //host, which is another site


class _Forward(Response):
    """Respond with another page of the app, without a redirect."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].router({**scope, "path": scope["root_path"] + self._path}, receive, send)


@pages.get("/")
def home(request: Request, served: App) -> Response:
    """Show the first page of the main menu, or the list of collections."""
    if isinstance(served, ServedFolder):
        return _Forward("/collections")
    menu = request.app.state.layout.menu(served.collection.settings, "main")
    return _Forward(menu[0][1] if menu else "/api")


@pages.get("/api")
def api_page(request: Request) -> Response:
    routes = [
        {
            "path": path,
            "method": method,
            "subject": route.get("tags", ["Plugins"])[0],
            "does": route.get("description", ""),
        }
        for path, methods in request.app.openapi()["paths"].items()
        for method, route in methods.items()
    ]
    return render(request, "api.html", routes=routes)


@signing_in.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return render(request, "sign_in.html", is_anonymous=True, then="/")


@signing_in.post("/sign-in")
def sign_in(
    request: Request, served: App, token: Annotated[Text, Form()] = "", then: Annotated[str, Form()] = "/"
) -> Response:
    if not served.access.accepts(token := token.strip()):
        return render(
            request, "sign_in.html", 401, is_anonymous=True, then=then, error="That is not the token."
        )
    response = go_to(then if _OWN_PAGE.fullmatch(then) else "/")
    response.set_cookie(served.access.cookie, token, httponly=True, secure=request.url.scheme == "https")
    return response


@signing_in.post("/sign-out")
def sign_out(served: App) -> Response:
    response = go_to("/sign-in")
    response.delete_cookie(served.access.cookie)
    return response
