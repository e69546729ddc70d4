"""What a plugin adds to the web app, as its `register_routes` hook returns it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fastapi import APIRouter

from scenthound.settings import Settings


@dataclass(frozen=True, slots=True)
class MenuItem:
    """A link in the "main" menu, or in the tabs of "crawl", "changes" or "page".

    In the tabs of a page, `{id}` in the path stands for the page's id.
    """

    label: str
    path: str
    menu: str = "main"
    order: int = 100  # the built-in items have lower numbers, and come first
    is_public: bool = False  # it is also shown by a read-only app
    is_shown: Callable[[Settings], bool] = lambda _: True


@dataclass(frozen=True, slots=True)
class Reference:
    """The field or page that stands for an option or a command in messages."""

    label: str
    path: str = ""  # none for a button that stands next to the message


@dataclass(frozen=True, slots=True, kw_only=True)
class Routes:
    """A plugin's pages and JSON routes, with what they need. A read-only app has only the public routers."""

    pages: APIRouter = field(default_factory=APIRouter)
    api: APIRouter = field(default_factory=APIRouter)  # mounted at /api/v1
    public_pages: APIRouter = field(default_factory=APIRouter)
    public_api: APIRouter = field(default_factory=APIRouter)
    templates: Path | Mapping[str, str] = field(default_factory=dict)  # a folder, or sources by name
    menu: Sequence[MenuItem] = ()
    notices: Mapping[str, str] = field(default_factory=dict)  # shown after `go_to(path, done=KEY)`
    panels: Mapping[str, str] = field(default_factory=dict)  # a template to include in "page" or "explain"
    upload_paths: Sequence[str] = ()  # of the owner's routes that take a file, and so a larger body
    template_globals: Mapping[str, object] = field(default_factory=dict)
    references: Mapping[str, Reference] = field(default_factory=dict)  # by name, such as "--max-pages"
