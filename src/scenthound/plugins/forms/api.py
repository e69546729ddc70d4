"""The forms that a collection has met, and the user's say over them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from scenthound.core.folder import Folder
from scenthound.core.pages.erasure import Erasure
from scenthound.core.urls import from_typed, host_of
from scenthound.errors import NotFound, ScenthoundError
from scenthound.plugins.forms import store as forms
from scenthound.plugins.forms.given import check_values, offered_value
from scenthound.plugins.forms.judge import Ruling
from scenthound.plugins.forms.model import Field, Role
from scenthound.plugins.forms.scheduler import new_plan
from scenthound.plugins.forms.store import MAX_PLANS_PER_HOST, Entry
from scenthound.settings import Settings

MAX_LISTED = 1000
MAX_QUERY_LIMIT = 100_000
MAX_VALUES = 10_000  # for one field
MAX_VALUE_CHARS = 1000
PREVIEWED = 5


@dataclass(frozen=True, slots=True)
class FormField:
    name: str
    type: str
    label: str
    role: str  # keywords, filter, year, token, fixed ...
    options: list[str]
    given: list[str]  # the user's values


@dataclass(frozen=True, slots=True)
class FormSummary:
    key: str
    action: str
    method: str
    found_on: str
    verdict: str  # search, probe once, ask the user, not a search, or vetoed
    reasons: list[str]
    allowed: bool | None  # None until the user has spoken
    state: str  # why it is not sent, or how far its queries have come
    fields: list[FormField]
    queries: int
    query_limit: int
    requests: int
    records: int  # that were new to the collection
    may_be_allowed: bool = True  # False if it asks for a password or the like, which no search does


@dataclass(frozen=True, slots=True)
class FormListing:
    forms: list[FormSummary]
    total: int


@dataclass(frozen=True, slots=True)
class Submission:
    query: str
    method: str
    url: str
    body: str


@dataclass(frozen=True, slots=True)
class QueryYield:
    query: str
    requests: int
    records: int


@dataclass(frozen=True, slots=True)
class FormDetail:
    form: FormSummary
    would_send: list[Submission]  # next, if it is allowed; later ones depend on the answers
    best_queries: list[QueryYield]  # those that a refresh asks again


class Forms:
    """A form is named by its key, or the beginning of it. What you say also reaches a running crawl."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def list(
        self, *, host: str | None = None, verdict: str | None = None, limit: int = 50, offset: int = 0
    ) -> FormListing:
        """The forms that were met, the most productive first."""
        if not (0 <= limit <= MAX_LISTED and 0 <= offset < 2**31):
            raise ScenthoundError(
                f"List from 0 to {MAX_LISTED:,} forms at a time, from an offset of 0 or more."
            )
        which = forms.having(host=host and _host(host), verdict=_ruling(verdict) if verdict else None)
        settings = self._folder.settings()
        with self._folder.database.read() as db:
            entries = forms.listed(db, which, limit=limit, offset=offset)
            return FormListing([_summary(db, entry, settings) for entry in entries], forms.count(db, which))

    def show(self, key: str) -> FormDetail:
        """One form, with what would be sent to it. Nothing is sent."""
        settings = self._folder.settings()
        with self._folder.database.read() as db:
            entry = _find(db, key)
            summary = _summary(db, entry, settings)
        best = [
            QueryYield(each.query, each.pages, each.new) for each in (entry.plan.best if entry.plan else ())
        ]
        return FormDetail(summary, _dry_run(entry, settings), best)

    def allow(self, key: str) -> None:
        """Have a form sent whatever the model thinks of it, or go on with one that was left."""
        with self._changing(key) as entry:
            _check_allowable(entry)
            entry.allowed = True
            if entry.plan:
                entry.plan.resume(trusted=True)

    def deny(self, key: str) -> None:
        """Never send a form, nor the queries that wait. Its records stay."""
        with self._changing(key) as entry:
            entry.allowed = False

    def give(self, key: str, field: str, values: Iterable[str]) -> None:
        """Have every query carry one of these values, and begin anew. With none, the crawler chooses."""
        wanted = [values] if isinstance(values, str) else [*values]
        if len(wanted) > MAX_VALUES or any(len(value) > MAX_VALUE_CHARS for value in wanted):
            raise ScenthoundError(
                f"A field takes {MAX_VALUES:,} values of up to {MAX_VALUE_CHARS:,} characters. Give fewer."
            )
        with self._changing(key) as entry:
            _check_allowable(entry)
            form = entry.note.form
            wanted = [*dict.fromkeys(offered_value(form, field, v.strip()) for v in wanted if v.strip())]
            check_values(form, {field: wanted})
            entry.given = {name: each for name, each in (entry.given | {field: wanted}).items() if each}
            if entry.plan:
                as_if = entry if entry.may_be_sent else replace(entry, allowed=True)
                entry.plan = new_plan(as_if, self._folder.settings(), time.time())

    def limit(self, key: str, queries: int) -> None:
        """Set the most queries that a form is asked. Later pages of their results do not count."""
        if not 1 <= queries <= MAX_QUERY_LIMIT:
            raise ScenthoundError(
                f"A form's limit is from 1 to {MAX_QUERY_LIMIT:,} queries. To have none sent, deny the form."
            )
        with self._changing(key) as entry:
            entry.limit = queries
            if entry.plan:
                entry.plan.limit = queries

    @contextmanager
    def _changing(self, key: str) -> Iterator[Entry]:
        with self._folder.database.write() as db:
            entry = _find(db, key)
            yield entry
            forms.save(db, entry, is_due=True)


def _find(db: Connection, typed: str) -> Entry:
    start = typed.strip().lower()
    keys = forms.keys_from(db, start) if start.isascii() and start.isalnum() else []
    if len(keys) > 1:
        raise ScenthoundError(
            f"{typed!r} begins several keys ({', '.join(keys)}). Give more of the one you mean."
        )
    if not (entry := forms.get(db, keys[0]) if keys else None):
        raise NotFound(f"No form has the key {typed!r}. Take one from the list of forms.")
    return entry


def _check_allowable(entry: Entry) -> None:
    if (judgement := entry.note.judgement).is_firm:
        raise ScenthoundError(
            f"Form {entry.key} is never sent: {judgement.reasons[0]}. "
            "If it does search, send it in a browser and give the result's address as a seed."
        )


def _host(typed: str) -> str:
    if not (url := from_typed(typed)):
        raise ScenthoundError(f"{typed!r} is not a host. Give one such as example.org.")
    return host_of(url)


def _ruling(typed: str) -> Ruling:
    for ruling in Ruling:
        if typed.strip().lower() in (ruling.value, ruling.name.lower()):
            return ruling
    raise ScenthoundError(f"There is no verdict {typed!r}. Use one of: {', '.join(Ruling)}.")


def _summary(db: Connection, entry: Entry, settings: Settings) -> FormSummary:
    form, judgement, plan = entry.note.form, entry.note.judgement, entry.plan
    return FormSummary(
        key=form.key,
        action=form.action,
        method=form.method,
        found_on=form.page_url,
        verdict=judgement.verdict.value,
        reasons=[*judgement.reasons],
        allowed=entry.allowed,
        state=_state(db, entry, settings),
        fields=[_field(field, entry) for field in form.fields if field.name or field.role is Role.BUTTON],
        queries=plan.sent if plan else 0,
        query_limit=entry.limit,
        requests=plan.requests if plan else 0,
        records=plan.found if plan else 0,
        may_be_allowed=not judgement.is_firm,
    )


def _field(field: Field, entry: Entry) -> FormField:
    options = [option.value for option in field.options]
    return FormField(
        field.name, field.type, field.label, field.role.value, options, entry.given.get(field.name, [])
    )


def _state(db: Connection, entry: Entry, settings: Settings) -> str:
    if entry.note.judgement.is_firm:
        return "never sent"
    if not entry.may_be_sent:
        return "denied" if entry.allowed is False else "not sent unless you allow it"
    if entry.plan and entry.plan.is_over:
        return entry.plan.state.value
    if not entry.plan and not forms.has_room(db, entry):
        return f"not sent unless you allow it: {MAX_PLANS_PER_HOST} forms of its host are"
    if not settings.forms:
        return "waits for --forms"
    return "has more to ask" if entry.plan else "not yet asked"


def _dry_run(entry: Entry, settings: Settings) -> list[Submission]:
    if entry.note.judgement.is_firm:
        return []
    plan = entry.plan or new_plan(
        entry if entry.may_be_sent else replace(entry, allowed=True), settings, time.time()
    )
    return [
        Submission(query, request.method, request.url, request.body.decode(errors="replace"))
        for query, request in plan.preview(PREVIEWED)
    ]


def forget(folder: Folder, erasure: Erasure) -> None:
    """Erase the forms that were met on the pages or lead to them, and what other plans learned from them."""
    with folder.database.write() as db:
        forms.erase(db, erasure)
