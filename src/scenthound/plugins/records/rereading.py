"""Keeps a preset's records in step with the stored pages.

The crawl reads each page as it arrives. What is left for here: pages stored before the preset was set or
its files changed, and pages that moved. It may be killed anywhere.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec

from scenthound.core.engine.damage import response_at
from scenthound.core.engine.parsing import Job, Parser
from scenthound.core.focus.strategies import order_for
from scenthound.core.folder import Folder
from scenthound.core.frontier import queue
from scenthound.core.pages import learning, opinions
from scenthound.core.pages.opinions import Opinion
from scenthound.core.suppression import Suppressions
from scenthound.core.urls import host_of
from scenthound.core.values import WarcOffset
from scenthound.core.visits import Candidate, Evidence, Lane, Outlink, Visit
from scenthound.plugins.people import store as people
from scenthound.plugins.people.facts import Person, Reading
from scenthound.plugins.people.merging import merge
from scenthound.plugins.people.recognition import recognised
from scenthound.plugins.records import store
from scenthound.plugins.records.presets import lexicon_of, recipe_of
from scenthound.settings import Settings

_CHUNK = 200
_READING = msgspec.json.Decoder(Reading)


def reread(folder: Folder, settings: Settings) -> None:
    """Read from the archive the pages that the present settings have not read. Nothing is requested."""
    recipe = recipe_of(settings)
    rows, parser = store.unread(folder.database, recipe, _CHUNK), None
    while chunk := list(islice(rows, _CHUNK)):
        parser = parser or _parser(folder, settings)
        _save(folder, settings, recipe, [each for row in chunk if (each := _visit(folder, parser, row))])


def _parser(folder: Folder, settings: Settings) -> Parser:
    parser = Parser(settings, reads_links=True)
    with folder.database.read() as db:
        parser.update(learning.arrays(db) if learning.edition(db).version else None, ())
    return parser


def _visit(folder: Folder, parser: Parser, row: Any) -> Visit | None:
    """Analyse a stored page again. One without an intact record keeps what was read from it before."""
    lead = queue.lead_of(row)
    if not (response := response_at(folder, WarcOffset(row.file, row.start, row.length), lead.url)):
        return None
    # A page that has moved was archived under its old address.
    response = replace(response, request=replace(response.request, url=lead.url))
    return parser.parse([Job(Candidate(lead, host_of(lead.url), 0.0), response)])[0]


def _save(folder: Folder, settings: Settings, recipe: str, visits: Sequence[Visit]) -> None:
    contents = {visit.candidate.lead.id: visit.content for visit in visits}
    # These links have been counted once: only their promise is news.
    outlinks = [
        Outlink(lead._replace(evidence=Evidence(promise=lead.evidence.promise)), refusal)
        for visit in visits
        for lead, refusal in visit.outlinks
    ]
    with folder.database.write() as db:
        store.save(db, recipe, visits)
        opinions.apply(db, {page: Opinion.of(each) for page, each in contents.items() if each})
        queue.add(db, outlinks, Lane.CRAWL, order_for(settings))


def readings_of(folder: Folder) -> list[Reading]:
    """What was read on each page, with its links to the person's other pages followed through redirects."""
    readings = list(map(_READING.decode, store.all_readings(folder.database)))
    with folder.database.read() as db:
        moves = people.destinations(db, {link for each in readings for link in each.own_links})
    return [
        replace(each, own_links=tuple(moves.get(link, link) for link in each.own_links))
        if each.own_links
        else each
        for each in readings
    ]


def merged(folder: Folder, settings: Settings) -> list[Person]:
    """The people, uncorrected, with their ids saved. A removed person who has turned up again is left out."""
    readings, suppressions = readings_of(folder), Suppressions(settings.forgotten)
    with folder.database.read() as db:
        ids, corrections = people.ids(db), people.all_corrections(db)
        moves = people.destinations(db, ids)
    earlier = {moves[url]: person for url, person in ids.items() if url in moves} | ids
    returned = recognised(readings, suppressions)
    found = [
        each for each in merge(readings, lexicon_of(settings), earlier) if returned.isdisjoint(each.urls)
    ]

    owners = {url: person.id for person in found for url in person.urls if ids.get(url) != person.id}
    if owners:
        with folder.database.write() as db:
            people.save_ids(db, owners)
            for url, owner in owners.items():  # when two rows become one, it has the corrections of both
                if inherited := corrections.get(earlier.get(url, "")):
                    people.correct(db, owner, inherited | corrections.get(owner, {}))
    return found
