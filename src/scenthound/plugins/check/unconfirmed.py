"""Removals and moves in an archive of format 0001, whose refreshes never requested a page a second time.

A repair takes such a response as its own confirmation, but only if the site answered well in the same run.
So a page that had gone stays gone, and an outage removes nothing. What was pulled from a shared
collection was confirmed there, and takes effect at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import Connection

from scenthound.core.engine.recorder import Recorder
from scenthound.core.frontier.runs import Run
from scenthound.core.pages import unchecked
from scenthound.core.pages.acceptance import OUTAGE_S
from scenthound.core.storage import schema
from scenthound.core.storage.database import clock
from scenthound.core.storage.rows import change, rows_in
from scenthound.core.storage.warc import Archive
from scenthound.core.values import WarcOffset
from scenthound.core.visits import Visit
from scenthound.plugins.check.captures import Provenance, is_format_0001
from scenthound.plugins.refresh.store import witnesses

_LATER_S = 0.001


class Unconfirmed:
    def __init__(self, archive: Archive, recorder: Recorder) -> None:
        self._recorder, self._is_old = recorder, cache(partial(is_format_0001, archive))
        self._provenance_of = cache(partial(Provenance.of, archive))
        self._run: Run | None = None
        self._suspects: dict[int, tuple[Visit, WarcOffset]] = {}

    def __bool__(self) -> bool:
        return bool(self._suspects)

    def note(
        self, db: Connection, run: Run, visits: Sequence[Visit], places: Mapping[int, WarcOffset]
    ) -> None:
        """Confirm or remember those of these recorded visits that were held in doubt."""
        revisits = {visit.candidate.lead.id: visit for visit in visits if visit.candidate.cached}
        self._accept_confirmed(db, run, revisits, places)
        old = [page for page in revisits if self._is_old(places[page].file)]
        for row in rows_in(db, unchecked.suspects(), schema.unchecked.c.page, old):
            self._run, self._suspects[row.page] = run, (revisits[row.page], places[row.page])

    def _accept_confirmed(
        self, db: Connection, run: Run, revisits: Mapping[int, Visit], places: Mapping[int, WarcOffset]
    ) -> None:
        """Record suspects a second time, as if their symptom had outlasted an outage."""
        sources = {page: self._provenance_of(places[page].file) for page in revisits}
        confirmed = [page for page, source in sources.items() if source and source.is_confirmed]
        if rows := rows_in(db, unchecked.suspects(), schema.unchecked.c.page, confirmed):
            change(
                db, schema.unchecked, [{"key": row.page, "since": row.since - 2 * OUTAGE_S} for row in rows]
            )
            self._recorder.record(db, run, [revisits[row.page] for row in rows], places, clock(db))

    def confirm(self, db: Connection, ended_at: float) -> None:
        """At the end of a run, record those visits again that a second response would have confirmed."""
        assert self._run
        run, now, visits = self._run, ended_at + _LATER_S, []
        change(
            db,
            schema.unchecked,
            [{"key": page, "since": run.started_at - _LATER_S} for page in self._suspects],
        )
        for page in self._suspects.keys() & witnesses.confirmable(db, run.started_at):
            visit, _ = self._suspects[page]
            visits.append(replace(visit, validators=visit.validators and visit.validators._replace(at=now)))
        places = {page: place for page, (_, place) in self._suspects.items()}
        self._recorder.record(db.execution_options(replayed_at=now), run, visits, places, now)
        self._suspects = {}
