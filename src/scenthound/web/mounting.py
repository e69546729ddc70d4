"""Serves each collection of a folder under /c/NAME, with the routes and templates of a single one.

Routes and templates name paths from the collection's own root. The prefix is taken off each request here,
and put on each redirect and on each link of a rendered page.
"""

import re
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOUNTED = re.compile(r"/c/([^/]+)(/.*)?", re.DOTALL)
# Templates escape quotes in text, so only an attribute matches. `data-root` marks a link out of a collection.
_OWN_LINK = re.compile(r'(?<!data-root) (href|src|action|formaction|hx-get|hx-post)="(?=/(?!static/))')


def name_in(scope: Scope) -> str:
    """Return the name of the collection that a request is for, or "" if it has no prefix."""
    return str(scope.get("collection_name", ""))


def prefix_for(name: str) -> str:
    return f"/c/{quote(name, safe='', errors='replace')}" if name else ""


def with_prefix(html: str, name: str) -> str:
    return _OWN_LINK.sub(rf' \1="{prefix_for(name)}', html) if name else html


class MountMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if found := _MOUNTED.fullmatch(scope["path"]):
            scope.update(collection_name=found[1], path=found[2] or "/")

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("location", "").startswith("/"):
                    headers["location"] = prefix_for(name_in(scope)) + headers["location"]
            await send(message)

        await self._app(scope, receive, send_with_prefix)
