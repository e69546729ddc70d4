"""What schema.org and microformat markup say of the one person whom a page is about."""

from dataclasses import dataclass
from typing import Any

from scenthound.core.dom import Tree
from scenthound.core.extract.linked_data import json_ld, texts_of, top_items

_SCOPES = '[itemtype$="/Person"], .h-card, .vcard'
_PROPERTIES = {
    "name": '[itemprop="name"], .p-name, .fn',
    "jobTitle": '[itemprop="jobTitle"], .p-job-title',
    "worksFor": '[itemprop="worksFor"], [itemprop="affiliation"], .p-org',
    "email": '[itemprop="email"], .u-email',
    "alumniOf": '[itemprop="alumniOf"]',
    "knowsAbout": '[itemprop="knowsAbout"]',
}


@dataclass(frozen=True, slots=True)
class Marked:
    name: str | None = None
    title: str | None = None
    institution: str | None = None
    email: str | None = None
    interests: tuple[str, ...] = ()
    schools: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()


def read_markup(tree: Tree) -> Marked:
    people = _json_people(tree) or [
        {
            key: [element.attr("content") or element.text for element in scope.select(selector)]
            for key, selector in _PROPERTIES.items()
        }
        for scope in tree.select(_SCOPES)[:2]
    ]
    if len(people) != 1:
        return Marked()

    def first(*keys: str) -> str | None:
        return next((text for key in keys for text in texts_of(people[0].get(key))), None)

    return Marked(
        first("name"),
        first("jobTitle"),
        first("worksFor", "affiliation"),
        first("email"),
        texts_of(people[0].get("knowsAbout")),
        texts_of(people[0].get("alumniOf")),
        texts_of(people[0].get("birthPlace")) + texts_of(people[0].get("nationality")),
    )


def _json_people(tree: Tree) -> list[dict[str, Any]]:
    """Top-level people and the subjects of profile pages. An article's author is not its subject."""
    items = top_items(json_ld(tree))
    if any("Article" in str(item.get("@type")) for item in items):
        return []
    return [item for item in items if "Person" in texts_of(item.get("@type"))]
