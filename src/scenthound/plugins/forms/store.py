"""The forms that were met, what the user said of each, and its plan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, case, func, select

from scenthound.core.frontier import queue
from scenthound.core.frontier.queue import LEAD_COLUMNS, lead_of
from scenthound.core.pages.erasure import Erasure, version_texts
from scenthound.core.storage.rows import change, rows_in
from scenthound.core.storage.schema import forms, lessons, urls
from scenthound.core.urls import host_of, origin_of
from scenthound.core.visits import Asked, Lane, Lead, Role, Rule, Source, State
from scenthound.plugins.forms.judge import Ruling, judge
from scenthound.plugins.forms.messages import Note, packed, unpacked
from scenthound.plugins.forms.model import Form
from scenthound.plugins.forms.plan import QUERY_LIMIT, Plan
from scenthound.plugins.forms.words import words_of

MAX_FORMS_PER_HOST = 1000
MAX_PLANS_PER_HOST = 50  # begun unasked: a site may give each of its pages a search of its own

_MAY_BE_SENT = func.coalesce(forms.c.allowed, forms.c.verdict.in_((Ruling.SEARCH, Ruling.PROBE)))
_RANK = case(
    {Ruling.SEARCH: 0, Ruling.PROBE: 1, Ruling.ASK: 2, Ruling.OTHER: 3}, value=forms.c.verdict, else_=4
)


@dataclass(slots=True)
class Entry:
    note: Note
    page: int  # the id of the page that it was met on
    allowed: bool | None  # None until the user has spoken
    given: dict[str, list[str]]
    limit: int
    plan: Plan | None
    worth: float  # the score of its waiting records

    @property
    def key(self) -> str:
        return self.note.form.key

    @property
    def may_be_sent(self) -> bool:
        return self.note.judgement.permits(self.allowed)


def note(db: Connection, found: Iterable[tuple[int, Note]]) -> None:
    """Keep the forms that are new, each with the id of its page."""
    new: dict[str, tuple[int, Note]] = {}
    for page, each in found:
        new.setdefault(each.form.key, (page, each))
    for (key,) in rows_in(db, select(forms.c.key), forms.c.key, new):
        del new[key]
    hosts = {key: host_of(each.form.action) for key, (_, each) in new.items()}
    counting = select(forms.c.host, func.count()).group_by(forms.c.host)
    held = Counter({row[0]: row[1] for row in rows_in(db, counting, forms.c.host, set(hosts.values()))})
    rows = []
    for key, (page, each) in new.items():
        held[hosts[key]] += 1
        if held[hosts[key]] <= MAX_FORMS_PER_HOST:
            rows.append(
                {"key": key, "host": hosts[key], "page": page, "verdict": each.judgement.verdict}
                | {"note": packed(each), "is_due": each.judgement.permits() or None}
            )
    if rows:
        db.execute(forms.insert(), rows)


def get(db: Connection, key: str) -> Entry | None:
    row = db.execute(select(forms).where(forms.c.key == key)).first()
    return _entry_of(row) if row else None


def save(db: Connection, entry: Entry, *, is_due: bool) -> None:
    """A form that `is_due` is taken up by the next commit of a crawl that sends forms."""
    values = {
        "key": entry.key,
        "verdict": entry.note.judgement.verdict,
        "allowed": entry.allowed,
        "given": msgspec.json.encode(entry.given).decode(),
        "query_limit": entry.limit,
        "plan": entry.plan and entry.plan.dump(),
        "records": entry.plan.found if entry.plan else 0,
        "worth": entry.worth,
        "is_due": is_due or None,
    }
    db.execute(forms.update().where(forms.c.key == entry.key).values(values))


def due(db: Connection) -> Sequence[str]:
    return db.scalars(select(forms.c.key).where(forms.c.is_due.is_not(None))).all()


def planned(db: Connection) -> Sequence[str]:
    """The forms that have a plan, and may still be sent."""
    return db.scalars(select(forms.c.key).where(forms.c.plan.is_not(None), _MAY_BE_SENT)).all()


def has_room(db: Connection, entry: Entry) -> bool:
    """Whether a plan may be begun for this form."""
    beside = (forms.c.host == host_of(entry.note.form.action)) & forms.c.plan.is_not(None)
    return bool(entry.allowed) or count(db, beside) < MAX_PLANS_PER_HOST


def is_awaited(db: Connection, key: str, ask: int) -> bool:
    """Whether an ask is still to be sent: the user may have denied its form, or given it other values."""
    entry = get(db, key)
    return bool(entry and entry.may_be_sent and entry.plan and entry.plan.awaits(ask))


def having(*, host: str | None, verdict: Ruling | None) -> ColumnElement[bool]:
    on_host = forms.c.host.is_not(None) if host is None else forms.c.host == host
    return on_host if verdict is None else on_host & (forms.c.verdict == verdict)


def count(db: Connection, which: ColumnElement[bool]) -> int:
    return db.execute(select(func.count()).select_from(forms).where(which)).scalar_one()


def listed(db: Connection, which: ColumnElement[bool], *, limit: int, offset: int) -> list[Entry]:
    """The most productive first, then by how likely they are to be searches."""
    query = select(forms).where(which).order_by(forms.c.records.desc(), _RANK, forms.c.host, forms.c.key)
    return [_entry_of(row) for row in db.execute(query.limit(limit).offset(offset))]


def keys_from(db: Connection, start: str) -> Sequence[str]:
    return db.scalars(
        select(forms.c.key).where(forms.c.key.startswith(start, autoescape=True)).limit(5)
    ).all()


def page_of(db: Connection, entry: Entry) -> Lead:
    return lead_of(db.execute(select(*LEAD_COLUMNS).where(urls.c.id == entry.page)).one())


def met(db: Connection, ids: Iterable[int]) -> set[int]:
    """Those of these URLs that wait or were requested, and those that robots.txt keeps out."""
    query = select(urls.c.id).where((urls.c.state != State.SKIPPED) | (urls.c.reason == Rule.ROBOTS))
    return {row.id for row in rows_in(db, query, urls.c.id, ids)}


def close(db: Connection, queries: Iterable[Lead]) -> None:
    """Drop what ended queries had to send. Whether one is asked again is for its plan alone to say."""
    change(
        db, urls, [{"key": q.id, "ask": Asked.of(q.ask).done(), "retry_at": None} for q in queries if q.ask]
    )


def rescore(db: Connection, entry: Entry, lane: Lane, scores: Mapping[Role, float]) -> None:
    """Give new scores to the queries and records that wait on a form's own hosts."""
    form = entry.note.form
    waiting = select(*urls.c["id", "role", "ask"]).where(
        urls.c.lane == lane,
        urls.c.host.in_({host_of(form.action), host_of(form.page_url)}),
        urls.c.source == Source.FORM,
        urls.c.state == State.WAITING,
    )
    rows = [
        {"key": row.id, "score": scores[row.role], "pinned_score": scores[row.role]}
        for row in db.execute(waiting).all()
        if Asked.of(row.ask).form == entry.key
    ]
    change(db, urls, rows)
    if rows:  # so that the hosts' owners read their queues again
        queue.requeue(db, urls.c.id.in_([row["key"] for row in rows[:1000]]), lane)


def reward_page(db: Connection, entry: Entry, run: int, now: float) -> None:
    """Teach the crawl order that the links to this form's page were worth following."""
    lesson = {"url": entry.page, "run": run, "at": now, "is_live": True, "is_on_topic": True, "reward": 1.0}
    db.execute(lessons.insert().values(lesson))


def erase(db: Connection, erasure: Erasure) -> None:
    """Delete the forms of forgotten pages, and take those pages out of the other forms' plans."""
    by_form = defaultdict(list)
    for row in db.execute(select(*urls.c["id", "role", "state", "ask"]).where(urls.c.ask.is_not(None))):
        by_form[Asked.of(row.ask).form].append(row)
    for key in db.scalars(select(forms.c.key)).all():
        entry = get(db, key)
        assert entry
        if entry.page in erasure.ids or erasure.suppressions.covers(entry.note.form.action):
            change(db, urls, [{"key": row.id, "ask": None, "source": Source.LINK} for row in by_form[key]])
            _delete(db, entry, erasure)
        elif entry.plan and (erased := [row for row in by_form[key] if row.id in erasure.ids]):
            vocabulary = entry.plan.queries.vocabulary
            lent = Counter(
                word for text in version_texts(db, [row.id for row in erased]) for word in words_of(text)
            )
            vocabulary.counts = dict(Counter(vocabulary.counts) - lent)
            for row in (row for row in erased if row.state in (State.WAITING, State.SKIPPED)):
                if ask := entry.plan.outstanding.get(row.id):
                    entry.plan.ruled_out(ask, was_sent=True)
                elif row.role == Role.PAGE:
                    entry.plan.pass_over(is_lost=False)
            save(db, entry, is_due=True)


def _delete(db: Connection, entry: Entry, erasure: Erasure) -> None:
    """A denied form keeps its key, or it would be sent when it is met on another page."""
    form, origin = entry.note.form, f"{origin_of(entry.note.form.action)}/"
    db.execute(forms.delete().where(forms.c.key == entry.key))
    if entry.allowed is False and not erasure.suppressions.covers_host(host_of(origin)):
        judgement = replace(entry.note.judgement, verdict=Ruling.VETOED, reasons=("its page was forgotten",))
        note(db, [(0, Note(Form(form.key, origin, origin, form.method, ()), judgement, "", 0.0))])
        db.execute(forms.update().where(forms.c.key == entry.key).values(allowed=False))


def _entry_of(row: Any) -> Entry:
    note = unpacked(row.note, Note)
    return Entry(
        note=replace(note, judgement=judge(note.form)),  # a later release may know better
        page=row.page,
        allowed=row.allowed,
        given=msgspec.json.decode(row.given or "{}"),
        limit=row.query_limit or QUERY_LIMIT,
        plan=Plan.load(row.plan) if row.plan else None,
        worth=row.worth,
    )
