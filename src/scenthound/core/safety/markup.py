"""The attributes by which a page says that a link is really a button."""

import re

from scenthound.core.dom import Element, Tree

# Rails, Turbo, Yii, Unpoly and ASP.NET send such a link with the method that it names.
_METHODS = ("data-method", "data-turbo-method", "up-method", "data-ajax-method")
_REQUESTS = ("hx-post", "hx-put", "hx-patch", "hx-delete", "data-hx-post", "data-hx-delete")
_QUESTIONS = ("data-confirm", "data-turbo-confirm", "hx-confirm", "up-confirm", "data-ajax-confirm")
_MARKED = f"a:is({', '.join(f'[{name}]' for name in (*_METHODS, *_REQUESTS, *_QUESTIONS, 'onclick'))})"
_CONFIRMS = re.compile(r"confirm\w{0,30}\s*[(.]|are.?you.?sure", re.IGNORECASE)
# "You are leaving our site. Continue?" guards a plain link.
_LEAVING = re.compile(r"leav(?:e|ing)|external|third.party|verlassen|quitte", re.IGNORECASE)
_OVERRIDE = re.compile(r"method=\"(?:delete|put|patch)\"|hx-(?:delete|put|patch)")


def marked_links(tree: Tree) -> dict[Element, str]:
    """Return the links whose markup says that they act, each with a description of that markup."""
    return {link: mark for link in tree.select(_MARKED) if (mark := _mark_of(link))}


def overrides_method(mark: str) -> bool:
    """Return whether a link sends DELETE, PUT or PATCH, so that a GET of its address may just show the
    resource.
    """
    return _OVERRIDE.search(mark) is not None


def _mark_of(link: Element) -> str:
    for name in _METHODS:
        if (method := (link.attr(name) or "").strip().lower()) in ("post", "put", "patch", "delete"):
            return f'{name}="{method}"'
    for name in _REQUESTS:
        if link.attr(name) is not None:
            return name
    for name in _QUESTIONS:
        if (question := link.attr(name)) is not None and not _LEAVING.search(question):
            return name
    script = link.attr("onclick") or ""
    if ".submit()" in script:
        return "an onclick that submits a form"
    return (
        "an onclick that asks for confirmation"
        if _CONFIRMS.search(script) and not _LEAVING.search(script)
        else ""
    )
