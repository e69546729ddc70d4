"""The ledger's share of search forms: what a batch brought goes to the plans, and what they ask is queued.

A plan changes only in the transaction that records its answers and queues its next asks. So each
ask that it awaits is a waiting URL, whichever worker or run comes to it, and each is reported to it
once, however it ends. Just before an ask is sent, `request_for` makes sure that it is still wanted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from scenthound.core.focus.order import Order
from scenthound.core.frontier import queue
from scenthound.core.frontier.runs import Run
from scenthound.core.frontier.scope import Scope
from scenthound.core.pages import captures, changelog
from scenthound.core.pages.standing import OFF, ON
from scenthound.core.pages.stored import text_of
from scenthound.core.storage.database import Database, clock
from scenthound.core.urls import host_of, normalize
from scenthound.core.values import Request, WarcOffset
from scenthound.core.visits import Asked, Lane, Lead, Outlink, Role, Rule, Source, State, Visit
from scenthound.plugins.forms import store
from scenthound.plugins.forms.messages import FormRequest, packed
from scenthound.plugins.forms.parsing import findings_of, form_request_of, id_of_form
from scenthound.plugins.forms.plan import Ask, Plan
from scenthound.plugins.forms.plan import State as PlanState
from scenthound.plugins.forms.store import Entry
from scenthound.plugins.forms.words import words_of
from scenthound.settings import Settings

_LEAST_SHIFT = 0.1  # of a form's worth, for which what waits is scored anew
_ALL_REFUSED = 3  # records of a first answer, none of which may be fetched


class FormScheduler:
    def __init__(self, settings: Settings, scope: Scope, order: Order) -> None:
        self._settings, self._order, self._scope = settings, order, scope

    def record(
        self,
        db: Connection,
        run: Run,
        visits: Sequence[Visit],
        standings: Mapping[int, str],
        places: Mapping[int, WarcOffset],
    ) -> list[int]:
        """Take in settled visits, before their sightings are queued. Returns the ids of the forms met."""
        notes = [(visit.candidate.lead.id, each) for visit in visits for each in findings_of(visit).notes]
        store.note(db, notes)
        by_form: dict[str, list[Visit]] = {}
        for visit in visits:
            if visit.candidate.lead.ask and not visit.candidate.held:
                by_form.setdefault(Asked.of(visit.candidate.lead.ask).form, []).append(visit)
        for key, its_visits in by_form.items():
            entry = store.get(db, key)
            assert entry and entry.plan
            was_proven = entry.plan.harvest.is_proven
            for visit in its_visits:
                if visit.candidate.lead.role is Role.QUERY:
                    self._report(db, run, entry.plan, visit, places, entry.worth)
                else:
                    _learn(entry.plan, visit, standings.get(visit.candidate.lead.id))
            if entry.plan.harvest.is_proven and not was_proven:
                store.reward_page(db, entry, run.id, clock(db))
            self._advance(db, run, entry)
        store.close(db, (v.candidate.lead for v in visits if v.candidate.lead.role is Role.QUERY))
        return [id_of_form(note.form) for _, note in notes]

    def take_up(self, db: Connection, run: Run) -> None:
        """Begin with the forms that are new, and go on with those that the user or a new run has stirred."""
        for key in store.due(db) if self._settings.forms and run.lane is not Lane.REFRESH else ():
            entry = store.get(db, key)
            assert entry
            if entry.plan is None and run.lane is not Lane.CRAWL:
                continue
            if entry.plan is None and entry.may_be_sent and store.has_room(db, entry):
                entry.plan = new_plan(entry, self._settings, clock(db))
            self._advance(db, run, entry)

    def _report(
        self,
        db: Connection,
        run: Run,
        plan: Plan,
        visit: Visit,
        places: Mapping[int, WarcOffset],
        worth: float,
    ) -> None:
        errand = form_request_of(visit.candidate.lead)
        if errand is None or (visit.redirect and not visit.redirect.refusal):
            return
        if visit.ending.reason == Rule.FORM:
            plan.withdraw(errand.ask)
        elif visit.ending.state is State.SKIPPED or visit.redirect:
            plan.ruled_out(errand.ask, was_sent=bool(visit.redirect or visit.candidate.lead.redirects))
        elif not (found := findings_of(visit)).results:
            plan.answered(errand.ask, visit.status or 0, None)
        else:
            listed = [each for each in visit.outlinks if each.lead.source is Source.FORM]
            queued = self._queue(db, run, listed, worth)
            kept = [] if plan.has_record_pages else self._keep(db, run, visit, found.rows, places)
            plan.answered(errand.ask, visit.status or 0, found.results, queued + len(kept))
            for record, standing in kept:
                _learn(plan, record, standing)
            if not plan.found and len(listed) >= _ALL_REFUSED and all(each.refusal for each in listed):
                plan.stop(PlanState.NO_RECORDS)

    def _queue(self, db: Connection, run: Run, listed: Sequence[Outlink], worth: float) -> int:
        """Queue the records that are new to the collection, and return how many they are."""
        new = {lead.id: lead for lead, refusal in listed if not refusal}
        for known in store.met(db, new):
            del new[known]
        queue.add(
            db, [Outlink(lead._replace(pinned_score=worth)) for lead in new.values()], run.lane, self._order
        )
        return len(new)

    def _keep(
        self, db: Connection, run: Run, query: Visit, rows: Sequence[Visit], places: Mapping[int, WarcOffset]
    ) -> list[tuple[Visit, str]]:
        """Store the rows of an answer. Returns the new ones, each with its standing."""
        known = store.met(db, (record.candidate.lead.id for record in rows))
        records = (r for r in rows if not self._scope.is_blocked(r.candidate.lead.url))
        new = {r.candidate.lead.id: r for r in records if r.candidate.lead.id not in known}
        if not new:
            return []
        # A row is a part of the archived answer, and has no record of its own there.
        now, where = clock(db), dict.fromkeys(new, replace(places[query.candidate.lead.id], length=0))
        queue.add(db, [Outlink(record.candidate.lead) for record in new.values()], run.lane, self._order)
        queue.settle(db, list(new.values()), now)
        standings, _ = captures.record(db, list(new.values()), where, now)
        changelog.add(db, run.id, now, [changelog.Entry(page, 1, changelog.Kind.NEW) for page in standings])
        return [(new[page], standing) for page, standing in standings.items() if standing in (ON, OFF)]

    def _advance(self, db: Connection, run: Run, entry: Entry) -> None:
        """Queue what a plan asks next, at scores that say what it has brought so far, and save it."""
        if plan := entry.plan:
            if abs(plan.harvest.worth - entry.worth) > _LEAST_SHIFT * entry.worth:
                entry.worth = plan.harvest.worth
                store.rescore(db, entry, run.lane, {Role.PAGE: plan.harvest.worth, Role.QUERY: plan.promise})
            is_sent = self._settings.forms and entry.may_be_sent
            if asks := plan.next(repeats_only=run.lane is not Lane.CRAWL) if is_sent else []:
                page, score = store.page_of(db, entry), min(plan.promise, 0.95 * entry.worth)
                leads = [self.lead_for(plan, ask, page, score) for ask in asks]
                queue.add(db, map(Outlink, leads), run.lane, self._order)
        store.save(db, entry, is_due=False)

    def lead_for(self, plan: Plan, ask: Ask, page: Lead, score: float) -> Lead:
        """Make the frontier entry for a query of the form on `page`."""
        form, url = plan.form, normalize(ask.request.url) or ask.request.url
        hops = self._scope.hops_to(url, page)
        return Lead(
            ask.id,
            url,
            page.depth + 1,
            page.id,
            source=Source.FORM,
            role=Role.QUERY,
            extra_hops=min(hops, page.extra_hops) if host_of(url) == host_of(page.url) else hops,
            pinned_score=score,
            ask=Asked(
                form.key, form.action, ask.query, packed(FormRequest(form, ask, ask.request))
            ).to_bytes(),
        )


def _learn(plan: Plan, record: Visit, standing: str | None) -> None:
    if (content := record.content) and standing in (ON, OFF):
        # Relevance is learned from the pages so far, which may be unlike these records; the reward is not.
        fit = max(content.relevance, content.reward)
        plan.learn(words_of(f"{content.title} {text_of(content.packed_text)}"), fit)
    else:
        plan.pass_over(is_lost=not record.redirect or bool(record.redirect.refusal))


def request_for(database: Database, settings: Settings, query: Lead) -> Request | None:
    """What to send for a query, or None if it is not to be sent after all."""
    errand = form_request_of(query)
    if errand and settings.forms:
        key, ask = errand.form.key, errand.ask.id
        if database.persist(lambda db: store.is_awaited(db, key, ask), writes=False):
            return errand.request
    return None


def new_plan(entry: Entry, settings: Settings, now: float) -> Plan:
    """A plan from the start, which takes over the counts of any earlier one."""
    plan = Plan.start(
        entry.note.form,
        year=datetime.fromtimestamp(now, UTC).year,
        topic=_topic_of(settings),
        page_text=entry.note.page_text,
        page_reward=entry.note.page_reward,
        given=entry.given,
        allowed=entry.allowed,
        limit=entry.limit,
    )
    if entry.plan:
        plan.succeed(entry.plan)
    return plan


def resume(db: Connection, settings: Settings) -> None:
    """At the start of a crawl: go on with every plan, and retry those that were stopped by what may pass."""
    for key in store.planned(db) if settings.forms else ():
        entry = store.get(db, key)
        assert entry and entry.plan
        is_outdated = entry.plan.stopped is PlanState.OFF_TOPIC and not entry.plan.is_about(
            _topic_of(settings)
        )
        if is_outdated and entry.may_be_sent:
            entry.plan = new_plan(entry, settings, clock(db))
        elif entry.plan.stopped in (PlanState.DISALLOWED, PlanState.REFUSED):
            entry.plan.resume()
        store.save(db, entry, is_due=True)


def ask_again(db: Connection, settings: Settings) -> int:
    """At the start of a refresh: have each form's best queries asked again. Returns how many they are."""
    queries = 0
    for key in store.planned(db) if settings.forms else ():
        entry = store.get(db, key)
        assert entry and entry.plan
        queries += entry.plan.ask_again()
        store.save(db, entry, is_due=True)
    return queries


def _topic_of(settings: Settings) -> str:
    wanted = sorted(settings.keywords.items(), key=lambda pair: -pair[1])
    return " ".join([settings.topic, *(phrase for phrase, weight in wanted if weight > 0)])
