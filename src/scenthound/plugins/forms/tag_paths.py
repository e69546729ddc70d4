"""The tag path of an element: its ancestors' tags and classes. The items of one list share a path."""

import re
from itertools import islice

from scenthound.core.dom import Element
from scenthound.plugins.forms.labels import attributes

MAX_DEPTH = 12  # ancestors that tell one place from another

_BOILERPLATE = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|facets?|pager|pagination)(?:$|\s)"
)
_WRAPPER = re.compile(r"(?:has|with|no|layout)[_-]|(?:^|\s)results(?:$|\s)")
_RESULT = re.compile(r"result|\bhits?\b|hit-?list|record|treffer|listing")
_STRIPE = re.compile(r"\d+|odd|even|alt\w*|first|last")

TagPath = tuple[str, ...]


class TagPaths:
    """The tag paths of one page, cached by element."""

    def __init__(self) -> None:
        self._steps: dict[Element, str | None] = {}

    def of(self, element: Element) -> TagPath | None:
        """Return an element's tag path, or None if it is in a menu or other boilerplate."""
        steps = []
        for node in (element, *islice(element.ancestors, MAX_DEPTH)):
            if not isinstance(node, Element) or node.tag == "body":
                break
            if node not in self._steps:
                self._steps[node] = _step(node)
            if (step := self._steps[node]) is None:
                return None
            steps.append(step)
        return tuple(steps)


def is_called_results(path: TagPath) -> bool:
    return any(step.endswith("!") for step in path)


def kind_of(element: Element) -> str:
    """Return the class that makes an element one of a series: the first that a sibling has too."""
    if element.tag in ("tr", "li") or not (own := _classes(element)):
        return ""
    near = (*islice(element.previous_siblings, 2), *islice(element.next_siblings, 2))
    shared = {name for node in near if isinstance(node, Element) for name in _classes(node)}
    return next((name for name in own if name in shared), own[0])


def _step(node: Element) -> str | None:
    names = attributes(node, "class", "id", "role").lower()
    is_banner = node.tag in ("header", "footer") and node.closest("article, li") is None
    if (
        is_banner
        or node.tag in ("nav", "aside")
        or (_BOILERPLATE.search(names) and not _WRAPPER.search(names))
    ):
        return None
    kind = _column_of(node) if node.tag == "td" else kind_of(node)
    return f"{node.tag}.{kind}{'!' if _RESULT.search(names) else ''}"


def _classes(element: Element) -> list[str]:
    return _STRIPE.sub("", attributes(element, "class")).split()


def _column_of(cell: Element) -> str:
    """Return a cell's column.

    A table without headings whose every cell has one link is a grid, and has none.
    """
    table = cell.closest("table")
    cells = [
        node for node in islice(cell.parent.children if cell.parent else (), 80) if isinstance(node, Element)
    ]
    if all(len(each.select("a")) == 1 for each in cells) and table and not table.select_one("th"):
        return ""
    return str(cells.index(cell)) if cell in cells else ""
