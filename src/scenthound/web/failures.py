"""Every failure takes one of two forms: a page for people, and one shape of JSON for programs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from http import HTTPStatus
from urllib.parse import quote

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from scenthound.core.reasons import code_of
from scenthound.core.storage.database import Unreachable
from scenthound.errors import NotFound, ScenthoundError
from scenthound.web.context import NoCollection
from scenthound.web.rendering import render

_FOR_PROGRAMS = ("/api/", "/metrics", "/openapi.json")
_MAX_FAULTS = 5
_CLEARER = {
    "Not Found": "There is nothing at this address. Check its spelling.",
    "Method Not Allowed": "This address does not take that method. See /openapi.json.",
}


@dataclass(frozen=True, slots=True)
class ErrorDetail:
    status: int
    code: str  # the kind of failure, such as not-found or bad-input
    message: str


@dataclass(frozen=True, slots=True)
class ErrorResponse:
    error: ErrorDetail


def failure(
    request: Request,
    status: int,
    message: str,
    headers: Mapping[str, str] | None = None,
    *,
    code: str | None = None,
    is_anonymous: bool = False,
) -> Response:
    """Return an error as JSON or as a page. An anonymous client sees nothing of the collection."""
    message = message.encode(errors="replace").decode()  # it may quote half a surrogate pair
    if request.scope["path"].startswith(_FOR_PROGRAMS):
        problem = ErrorDetail(
            status, code or code_of(HTTPStatus(status).name), request.app.state.served.without_path(message)
        )
        response: Response = JSONResponse(asdict(ErrorResponse(problem)), status)
    elif status == 401:
        response = render(request, "sign_in.html", status, is_anonymous=True, then=_requested_path(request))
    else:
        response = render(request, "error.html", status, error=message, is_anonymous=is_anonymous)
    response.headers.update({"WWW-Authenticate": "Bearer"} if status == 401 else headers or {})
    return response


def _requested_path(request: Request) -> str:
    """Return the path to redirect to after signing in."""
    query = request.scope["query_string"].decode("latin-1")
    return f"{quote(request.scope['path'])}?{query}".rstrip("?") if request.method == "GET" else "/"


def respond(request: Request, error: Exception) -> Response:
    match error:
        case NoCollection() if not request.scope["path"].startswith(_FOR_PROGRAMS):
            return RedirectResponse(error.page, 303)
        case HTTPException():
            return failure(
                request, error.status_code, _CLEARER.get(error.detail, error.detail), error.headers
            )
        case RequestValidationError() | ValidationError():
            return failure(request, 422, in_words(error), code=ScenthoundError.code)
        case ScenthoundError():
            status = 404 if isinstance(error, NotFound) else 503 if isinstance(error, Unreachable) else 400
            return failure(request, status, str(error), code=error.code)
    message = "Something went wrong on our side. The app's terminal has the details."
    return failure(request, 500, message, is_anonymous=True)


def in_words(error: RequestValidationError | ValidationError | ScenthoundError) -> str:
    if isinstance(error, ScenthoundError):
        return str(error)
    faults = []
    for fault in error.errors()[:_MAX_FAULTS]:
        names = [part for part in fault["loc"] if isinstance(part, str)]
        why = "It cannot be set here" if fault["type"] == "extra_forbidden" else fault["msg"]
        faults.append(f"{names[-1] if names else 'request'}: {why.rstrip('.')}.")
    return " ".join(faults)
