"""Soft 404s that their wording does not give away.

When two of a host's pages say the same apart from their own address, the host has earned one request
for a made-up address. If that says the same too, so do all its missing pages.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from scenthound.records import Verdict
from scenthound.store import standing
from scenthound.store.rows import rows_in, upsert
from scenthound.store.schema import missing, pages, urls
from scenthound.urls import id_of, origin_of, path_of
from scenthound.visits import FIRST, Lead, Role, Sighting, Source


def likeness_for(lead: Lead, likeness: int | None) -> int | None:
    """Many sites answer a missing page with their home page, which is itself no missing page."""
    is_entrance = lead.source is Source.SEED or path_of(lead.url).partition(".")[0] in ("/", "/index")
    return None if is_entrance else likeness


def known(db: Connection, likenesses: Iterable[int | None]) -> set[int]:
    return {
        row.likeness for row in rows_in(db, select(missing), missing.c.likeness, filter(None, likenesses))
    }


def probes(db: Connection, likenesses: Iterable[int]) -> list[Sighting]:
    """The made-up addresses that pages of these likenesses give reason to ask for."""
    query = select(urls.c.url).join(pages, urls.c.id == pages.c.id)
    origins = set()
    repeated = select(pages.c.likeness).group_by(pages.c.likeness).having(func.count() > 1)
    for (likeness,) in rows_in(db, repeated, pages.c.likeness, likenesses):
        addresses = db.scalars(query.where(pages.c.likeness == likeness).limit(10)).all()
        if len({path_of(url).partition(".")[0].removesuffix("index").strip("/") for url in addresses}) > 1:
            origins.add(origin_of(addresses[0]))
    return [probe_of(origin) for origin in origins]


def probe_of(origin: str) -> Sighting:
    url = f"{origin}/no-such-page-{id_of(f'{origin}/') % 10**9}"
    return Sighting(Lead(id_of(url), url, source=Source.PROBE, role=Role.MISSING, pinned_score=FIRST))


def learn(db: Connection, likeness: int) -> list[int]:
    """Take pages of this likeness for missing ones, and return those already stored."""
    db.execute(upsert(db, missing).values(likeness=likeness).on_conflict_do_nothing())
    alike = list(db.scalars(select(pages.c.id).where(pages.c.likeness == likeness)))
    standing.amend(db, {page: {"verdict": Verdict.SOFT_404} for page in alike})
    return alike
