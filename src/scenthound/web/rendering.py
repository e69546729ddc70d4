"""Templates and their filters. All values are escaped, and nothing here marks text as safe."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from urllib.parse import unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from scenthound.errors import ScenthoundError
from scenthound.plugins.search.snippets import opening
from scenthound.web import charts
from scenthound.web.context import Served

# What a page says after a write. An address carries only the key, so no link can put words in our mouth.
_NOTICES = {
    "saved": "The settings are saved. Whatever is running follows them in a moment.",
    "blocked": "The host is blocked. Its stored pages stay.",
    "unblocked": "The host is no longer blocked.",
    "kept": "The search is kept. New and changed pages that match it will be listed here.",
    "dropped": "The standing query is deleted.",
    "corrected": "The correction is saved, and will outlast later crawls.",
    "removed": "The person is removed. Their pages are forgotten, and will not be fetched again.",
    "labelled": "The label is saved, and the model has learned from it.",
    "unlabelled": "The label is taken back.",
    "decided": "Your choice is saved.",
}
# Messages speak of commands and options, which have other names here.
_APP_WORDS = {
    "reached --max-pages": "reached its budget",
    "reached --max-time": "reached its time limit",
    "below --min-harvest": "below the least that was set",
    "waits for --forms": "waits until search forms are turned on",
    "reached --rank-share": "holds the share of PageRank that was set",
    "`export --all`": "an export of all pages",
    "`scenthound explain`": "“Ask why”",
    "`scenthound forms` lists them, --forms asks them": "see Forms",
    "`scenthound label DIR`": "Review",
    "`scenthound people`": "People",
    "`scenthound alerts list`": "Changes",
    "add --allow-private": "set allow_private in scenthound.toml",
    "with --example or --counterexample": "in the crawl's settings",
    "Crawl it with --preset researchers": "Choose researchers under “Collect” in the crawl's settings",
    "past --max-depth": "past the limit of",
    "matches --exclude": "matches the pattern to exclude",
    "no --include": "no pattern to follow",
    "--scope any": "a crawl of the whole web",
}
_OPTION_IN_BRACKETS = re.compile(r" \(--[a-z-]+(?: \w+)?\)")


def render(
    request: Request,
    template: str,
    status: int = 200,
    /,
    *,
    is_stranger: bool = False,
    error: str | None = None,
    **values: object,
) -> HTMLResponse:
    served: Served = request.app.state.served
    settings = None
    if not is_stranger:
        with contextlib.suppress(ScenthoundError):  # the page may be the one that reports it
            settings = served.collection.settings

    def link(path: str | None = None, **changes: object) -> str:
        """This address with some parameters changed or, by None, removed. Paging starts anew."""
        query = dict(request.query_params) | {"offset": None, "done": None} | changes
        return address(path or request.scope["path"], **query)

    frame = {
        "name": "scenthound" if is_stranger else served.name,
        "settings": settings,
        "read_only": served.access.read_only,
        "query": request.query_params,
        "notice": _NOTICES.get(request.query_params.get("done", "")),
        "status_code": status,
        "link": link,
        "error": error and served.discreet(error),
    }
    return HTMLResponse(_templates.get_template(template).render(frame | values), status)


def go_to(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(address(path, **query), 303)


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def _href(url: str) -> str:
    return url if url.startswith(("http://", "https://")) else "#"


def _readable(url: str) -> str:
    """An address without its scheme, and without its escapes if what they hide can be seen."""
    short = url.partition("://")[2] or url
    return plain if (plain := unquote(short)).isprintable() and "\ufffd" not in plain else short


def _pieces(text: str, marks: Sequence[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    done = 0
    for start, end in marks:
        yield text[done:start], False
        yield text[start:end], True
        done = end
    yield text[done:], False


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def in_app_words(text: str) -> str:
    text = _OPTION_IN_BRACKETS.sub("", text)
    for theirs, ours in _APP_WORDS.items():
        text = text.replace(theirs, ours)
    return text


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


_templates = Environment(
    loader=PackageLoader("scenthound.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(address=address, charts=charts)
_templates.filters.update(
    href=_href,
    readable=_readable,
    pieces=_pieces,
    counted=_counted,
    in_app_words=in_app_words,
    moment=_moment,
    opening=opening,
    number="{:,}".format,
    percent="{:.0%}".format,
)
