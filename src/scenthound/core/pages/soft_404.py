"""Soft 404s and placeholder pages that their wording does not give away.

A host earns one request for a made-up address when two of its pages say the same apart from their own
address, or when a link redirects to a page of an unrelated name. Whatever that probe ends at is how the
host says "not found". One short text at many unrelated addresses is a placeholder even without a probe.
"""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from scenthound.core.pages import standing
from scenthound.core.storage.rows import rows_in, upsert
from scenthound.core.storage.schema import labels, missing, pages, urls
from scenthound.core.urls import id_of, origin_of, path_of
from scenthound.core.values import Verdict
from scenthound.core.visits import FIRST, Lead, Outlink, Role, Source, Visit

PLACEHOLDER_NAMES = 5  # so many differently named pages with one text are no copies of a real page
_MAX_COMPARED = 50

_IS_UNJUDGED = pages.c.verdict.is_(None) & pages.c.id.not_in(select(labels.c.id).where(labels.c.is_wanted))


def likeness_for(lead: Lead, likeness: int | None) -> int | None:
    """Many sites answer a missing page with their home page, which is itself no missing page."""
    return None if _is_entrance(lead) else likeness


def known(db: Connection, likenesses: Iterable[int | None]) -> set[int]:
    return {
        row.likeness for row in rows_in(db, select(missing), missing.c.likeness, filter(None, likenesses))
    }


def judge(db: Connection, new: Mapping[int, list[str]]) -> tuple[dict[int, Verdict], list[Outlink]]:
    """Judge new pages, given the URLs of each likeness. Returns the verdicts, and the probes to send."""
    verdicts, origins = dict.fromkeys(known(db, new), Verdict.SOFT_404), set[str]()
    query = select(urls.c.url).join(pages, urls.c.id == pages.c.id).limit(_MAX_COMPARED)
    met = {row.likeness for row in rows_in(db, select(pages.c.likeness).distinct(), pages.c.likeness, new)}
    for likeness in new.keys() - verdicts:
        stored = db.scalars(query.where(pages.c.likeness == likeness)).all() if likeness in met else ()
        paths = {_bare_path(url) for url in (*new[likeness], *stored)}
        if len(paths) > 1:
            origins.add(origin_of(new[likeness][0]))
        if len({path.rpartition("/")[2] for path in paths}) >= PLACEHOLDER_NAMES:
            verdicts[likeness] = Verdict.PLACEHOLDER
    return verdicts, [probe_of(origin) for origin in origins]


def probes_for_redirects(visits: Iterable[Visit]) -> list[Outlink]:
    """A redirect that drops the page's name may be the host's way of saying "not found"."""
    origins = set()
    for visit in visits:
        lead, target = visit.candidate.lead, visit.redirect and visit.redirect.lead
        if target and lead.role is Role.PAGE and not (_is_entrance(lead) or _is_entrance(target)):
            name = _bare_path(lead.url).rpartition("/")[2].lower()
            if origin_of(target.url) == origin_of(lead.url) and name not in path_of(target.url).lower():
                origins.add(origin_of(lead.url))
    return [probe_of(origin) for origin in origins]


def probe_of(origin: str) -> Outlink:
    url = f"{origin}/no-such-page-{id_of(f'{origin}/') % 10**9}"
    return Outlink(Lead(id_of(url), url, source=Source.PROBE, role=Role.PROBE, pinned_score=FIRST))


def learn(db: Connection, likeness: int) -> list[int]:
    """Take pages of this likeness for missing ones, and return those already stored."""
    db.execute(upsert(db, missing).values(likeness=likeness).on_conflict_do_nothing())
    return mark(db, likeness, Verdict.SOFT_404)


def mark(db: Connection, likeness: int, verdict: Verdict) -> list[int]:
    """Give a verdict to the stored pages of a likeness, unless the user wants them. Returns those pages."""
    is_open = _IS_UNJUDGED | (pages.c.verdict == Verdict.PLACEHOLDER) & (pages.c.verdict != verdict)
    alike = db.scalars(select(pages.c.id).where(pages.c.likeness == likeness, is_open))
    return standing.amend(db, {page: {"verdict": verdict} for page in alike})


def _is_entrance(lead: Lead) -> bool:
    return lead.source is Source.SEED or path_of(lead.url).partition(".")[0] in ("/", "/index")


def _bare_path(url: str) -> str:
    return path_of(url).partition(".")[0].removesuffix("index").strip("/")
