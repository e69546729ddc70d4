"""The address of one view of a script application: its route, and the clicks that lead on from there.

Clicks are written as a fragment directive, as in `https://example.org/#/birds:~:click=Songs&click=Next*3`.
Browsers ignore a directive that they do not know, so the address still opens the route.
"""

import html
import re
from itertools import groupby
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from scenthound.core import urls
from scenthound.core.dom import Tree
from scenthound.core.values import Link

MAX_CLICKS = 50

_DIRECTIVE = ":~:"
_CLICK = re.compile(r"click=([^,*&]*)(?:,(\d{1,4}))?(?:\*(\d{1,2}))?")
_REL = "scenthound-view"


class Click(NamedTuple):
    label: str
    number: int = 1  # among the controls with this label


class View(NamedTuple):
    route: str  # a URL, which may have a fragment
    clicks: tuple[Click, ...] = ()

    @classmethod
    def of(cls, url: str) -> Self:
        address, _, fragment = url.partition("#")
        fragment, _, directive = fragment.partition(_DIRECTIVE)
        clicks = [
            Click(unquote(label), int(number or 1))
            for label, number, times in _CLICK.findall(directive)
            for _ in range(int(times or 1))
        ]
        return cls(f"{address}#{fragment}" if fragment else address, tuple(clicks[:MAX_CLICKS]))

    @property
    def url(self) -> str:
        if not self.clicks:
            return self.route
        parts = []
        for click, run in groupby(self.clicks):
            number, times = f",{click.number}" * (click.number > 1), len(list(run))
            parts.append(f"click={quote(click.label, safe='')}{number}" + f"*{times}" * (times > 1))
        return f"{self.route}{'' if '#' in self.route else '#'}{_DIRECTIVE}{'&'.join(parts)}"

    def after(self, click: Click) -> "View":
        return View(self.route, (*self.clicks, click))


def as_markup(links: list[Link]) -> str:
    """Write links to views for the end of the rendered markup, so that the archive holds them too."""
    return "".join(
        f'<link rel="{_REL}" href="{html.escape(link.url)}" title="{html.escape(link.anchor)}">'
        for link in links
    )


def links_in(tree: Tree) -> list[Link]:
    """Read the links that `as_markup` wrote."""
    elements = tree.select(f'link[rel="{_REL}"]')
    found = ((urls.normalize_view(each.attr("href") or ""), each.attr("title") or "") for each in elements)
    return [Link(url, title) for url, title in found if url]
