"""The query plan of one form: which requests to send, what their responses brought, and when to stop.

A plan is deterministic, and all its state is in its fields, each of which is bounded. It is saved in the same
commit as the requests that it issued, so any worker can continue it. It keeps no list of records: the caller
reports with each response how many were new to the collection.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import msgspec

from scenthound.core import urls
from scenthound.core.values import Request
from scenthound.errors import ScenthoundError
from scenthound.plugins.forms.classifier import Ruling, classify
from scenthound.plugins.forms.listing import MAX_FRAME_LINKS, checksum
from scenthound.plugins.forms.model import FieldRole, Form
from scenthound.plugins.forms.paged_query import PagedQuery
from scenthound.plugins.forms.queries import QuerySelector, Values
from scenthound.plugins.forms.record_stats import ON_TOPIC, RecordStats
from scenthound.plugins.forms.results import ResultPage
from scenthound.plugins.forms.submit import search_button, submit, with_tokens
from scenthound.plugins.forms.user_values import check_values
from scenthound.plugins.forms.words import words_of

QUERY_LIMIT = 1000
MAX_OUTSTANDING = 3
MAX_FAILURES = 6  # in a row
MAX_FIRST_WORDS = 20
REPEATED_QUERIES = 20  # queries, at a refresh
MENU_RESPONSES = 3  # in a row with one list, which is then taken for a menu
LINKS_TO_DROP_ROWS = 30
KNOWN_TRIAL = 5  # queries, after which a form that lists only known pages is left

_STALE_STATUSES = frozenset({400, 401, 403, 409, 410, 412, 419, 422, 440, 500})


class PlanState(StrEnum):
    ACTIVE = "asking"
    SPENT = "queries bring little new"
    NO_WORDS = "nothing left to ask"
    LIMIT = "reached its query limit"
    OFF_TOPIC = "its records are off topic"
    NOTHING_HIDDEN = "finds only pages that links reach"
    NOT_A_SEARCH = "the probe brought no results"
    REFUSED = "the site refuses its queries"
    DISALLOWED = "robots.txt or the scope rules it out"
    NO_RECORDS = "its records cannot be fetched or kept"


@dataclass(frozen=True, slots=True)
class PlannedRequest:
    id: int  # as `urls.id_of` makes them: the same whatever the tokens, and new for each retry or refresh
    request: Request
    query: str
    page: int  # 1 for a submission, more for a later page, 0 for a reload of the form's page
    typed: str = ""  # the query's values


class QueryPlan(msgspec.Struct, rename={"stats": "harvest"}):  # saved plans have the second name
    queries: QuerySelector
    limit: int
    probing: bool
    tokens: dict[str, str]
    stats: RecordStats
    stopped: PlanState | None = None
    searches: list[PagedQuery] = msgspec.field(default_factory=list)  # begun, and not finished
    outstanding: dict[int, PlannedRequest] = msgspec.field(default_factory=dict)
    best: list[PagedQuery] = msgspec.field(default_factory=list)
    needs_reload: bool = False
    dry: bool = False  # no source had a query, the last time that one was wanted
    cap: int | None = None
    failures: int = 0
    requests: int = 0
    serial: int = 0
    listed: int = 0
    found: int = 0
    last_list: list[int] = msgspec.field(
        default_factory=list
    )  # checksums of the links on the latest first page
    same_lists: int = 0  # first pages in a row that had those
    link_surplus: int = 0  # the records listed as links, less those listed as rows

    @classmethod
    def start(
        cls,
        form: Form,
        *,
        year: int,
        topic: str = "",
        page_text: str = "",
        page_reward: float = 1.0,
        given: Mapping[str, Sequence[str]] | None = None,
        allowed: bool | None = None,
        limit: int = QUERY_LIMIT,
    ) -> Self:
        """Plan for a form that may be sent. `year` is the present one, where ranges end."""
        judgement = classify(form)
        if not judgement.permits(allowed):
            why = "it was denied" if allowed is False else judgement.reasons[0]
            raise ScenthoundError(
                f"Form {form.key} is not sent ({why}). Choose another from the list of forms."
            )
        check_values(form, given or {})
        queries = QuerySelector(
            form,
            given={name: list(values) for name, values in (given or {}).items() if values},
            year=year,
            topic_words=list(words_of(topic)[:MAX_FIRST_WORDS]),
            page_words=_telling(words_of(f"{page_text} {form.heading}")),
        )
        probing = judgement.verdict is Ruling.PROBE and not allowed
        queries.open_sources(limit, blank_first=not probing)
        tokens = {token.name: token.values[0] for token in form.having(FieldRole.TOKEN)}
        # A search page has few words, so one that is not on topic may still front a database that is.
        return cls(queries, limit, probing, tokens, RecordStats(prior=0.3 + 0.4 * page_reward))

    def succeed(self, earlier: "QueryPlan") -> None:
        """Replace an earlier plan for the same form, whose requests are then no longer awaited."""
        self.serial, self.requests = earlier.serial, earlier.requests
        self.stats.is_proven = earlier.stats.is_proven
        self.found = self.listed = self.stats.read = earlier.found

    def dump(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def load(cls, saved: bytes) -> Self:
        return msgspec.msgpack.decode(zlib.decompress(saved), type=cls)

    @property
    def form(self) -> Form:
        return self.queries.form

    @property
    def asked(self) -> int:
        return len(self.queries.asked)

    @property
    def sent(self) -> int:
        """The number of planned queries that have had a response."""
        waiting = sum(not search.pages and not search.is_repeat for search in self.searches)
        return min(self.asked - waiting, self.requests)

    @property
    def state(self) -> PlanState:
        if self.stopped:
            return self.stopped
        if self.searches:
            return PlanState.ACTIVE
        if self.asked >= self.limit:
            return PlanState.LIMIT
        if not self.dry:
            return PlanState.ACTIVE
        return (
            PlanState.SPENT if any(source.is_spent for source in self.queries.sources) else PlanState.NO_WORDS
        )

    @property
    def is_over(self) -> bool:
        return self.state is not PlanState.ACTIVE

    @property
    def request_score(self) -> float:
        """A request's expected gain: the records' relevance, shared between a query and what it lists."""
        rate = max((source.rate(5) for source in self.queries.sources[1:] if not source.is_spent), default=1)
        return self.stats.expected_relevance * min(0.95, 1 - 1 / (1 + max(rate, 1)))

    @property
    def has_record_pages(self) -> bool:
        """Whether its records have pages, so that a row without a link is only another view of one."""
        return self.link_surplus >= LINKS_TO_DROP_ROWS

    def awaits(self, request_id: int) -> bool:
        return not self.stopped and request_id in self.outstanding

    def is_about(self, topic: str) -> bool:
        return self.queries.topic_words == list(words_of(topic)[:MAX_FIRST_WORDS])

    def next(self, *, repeats_only: bool = False) -> list[PlannedRequest]:
        """Return the requests that may be sent now. Call it again after each response."""
        requests: list[PlannedRequest] = []
        # A server that keeps the search in a session can hold only one at a time.
        room = 1 if self.probing or self._has_session or not self.stats.on_topic else MAX_OUTSTANDING
        while (
            not self.stopped
            and len(self.outstanding) < room
            and (planned := self._next_request(room, repeats_only))
        ):
            self.outstanding[planned.id] = planned
            requests.append(planned)
        return requests

    def record_response(
        self, planned: PlannedRequest, status: int, results: ResultPage | None, new: int = 0
    ) -> None:
        """Record how a request ended. `status` is 0 without a response, and `new` counts unseen records."""
        if self.outstanding.pop(planned.id, None) is None:
            return
        self.requests += 1
        self.found += new
        search = self._search_of(planned)
        if search is None:
            self._renew(results)
        elif self.probing:
            self._judge_probe(search, status, results, new)
        elif self._is_stale(status, results) and not search.retried:
            search.retry()
            self.needs_reload = True
        elif results is None or status >= 400:
            # Some sites say "no results" with a 404.
            self.failures += status != 404
            self._finish(search)
        else:
            self._read(search, results, new)
        if self.failures >= MAX_FAILURES:
            self.stop(PlanState.REFUSED)

    def withdraw(self, planned: PlannedRequest) -> None:
        """Take back a request that was not sent. `next` issues it again."""
        if self.outstanding.pop(planned.id, None):
            self.needs_reload |= not planned.page
            if search := self._search_of(planned):
                search.request_id = None

    def ruled_out(self, planned: PlannedRequest, *, was_sent: bool) -> None:
        """Record that robots.txt or the scope refused a request, or the target of its redirect."""
        if planned.id not in self.outstanding:
            return
        if was_sent or self.requests:  # it may hold for this page or this word only
            self.record_response(planned, 0, None)
        else:
            self.withdraw(planned)
            self.stopped = PlanState.DISALLOWED

    def learn(self, words: Iterable[str], relevance: float) -> None:
        """Record a fetched record. Only relevant ones add their words to the vocabulary."""
        self.stats.add(relevance)
        if relevance >= ON_TOPIC or not self.stats.on_topic:
            self.queries.vocabulary.add(words)
            self.queries.records += 1
            self.dry = False
        if self.stats.is_off_topic:
            self.stop(PlanState.OFF_TOPIC)

    def pass_over(self, *, is_lost: bool) -> None:
        """Record a record that adds no words, because it has moved or gave no new page."""
        self.stats.read += 1
        self.stats.lost += is_lost
        if self.stats.is_mostly_lost:
            self.stop(PlanState.NO_RECORDS)

    def resume(self, *, trusted: bool = False) -> None:
        """Go on after a stop. A form that the user has `trusted` gets a new trial, and needs no probe."""
        if trusted and self.stopped:
            self.stats.forget()
        self.probing &= not trusted
        self.stopped, self.failures, self.stats.lost = None, 0, 0

    def repeat_best(self) -> int:
        """Reopen the most productive queries, to find records added since. Return how many they are."""
        if not self.best or self.stopped in (PlanState.OFF_TOPIC, PlanState.NO_RECORDS):
            return 0
        for planned in list(self.outstanding.values()):
            self.withdraw(planned)
        self.resume()
        self.needs_reload = self._has_session
        begun = [search for search in self.searches if not search.is_repeat]
        self.searches = [search.again() for search in self.best] + begun
        return len(self.best)

    def preview(self, most: int) -> list[tuple[str, Request]]:
        """Return the next queries, as far as they can be told without responses. The plan is unchanged."""
        copy = self.load(self.dump())
        while not copy.is_over and len(copy.searches) < most and copy._begin():
            pass
        return [
            (search.query, search.next or copy.request_for(search.values)) for search in copy.searches[:most]
        ]

    def stop(self, why: PlanState) -> None:
        self.stopped = self.stopped or why
        self.searches.clear()

    def request_for(self, values: Values) -> Request:
        return submit(self.form, self.queries.background() | self.tokens | values, search_button(self.form))

    @property
    def _has_session(self) -> bool:
        return bool(self.tokens) or self.form.method == "POST"

    def _search_of(self, planned: PlannedRequest) -> PagedQuery | None:
        return next((search for search in self.searches if search.request_id == planned.id), None)

    def _next_request(self, room: int, repeats_only: bool) -> PlannedRequest | None:
        if self.needs_reload:
            self.needs_reload = False
            return self._issue(Request(self.form.page_url), "(the form's page)", 0)
        if self.stats.lags_behind(self.found) and not repeats_only:
            return None
        idle = (s for s in self.searches[:room] if s.request_id is None and (s.is_repeat or not repeats_only))
        search = next(idle, None) or (None if repeats_only else self._begin())
        if search is None:
            return None
        if search.next:
            request = with_tokens(search.next, search.tokens, self.tokens)
        else:
            request = self.request_for(search.values)
        planned = self._issue(request, search.query, search.pages + 1, " ".join(search.values.values()))
        search.request_id = planned.id
        return planned

    def _begin(self) -> PagedQuery | None:
        if self.dry or self.asked >= self.limit:
            return None
        if (chosen := self.queries.choose()) is None:
            self.dry = True
            return None
        source, values = chosen
        self.searches.append(PagedQuery(values, source, known=self.queries.known_with(values)))
        return self.searches[-1]

    def _issue(self, request: Request, query: str, page: int, typed: str = "") -> PlannedRequest:
        self.serial += 1
        identity = f"{self.form.key} {query} {page} {self.serial}".encode()
        return PlannedRequest(
            urls.id_of(f"{urls.origin_of(request.url)}/", identity), request, query, page, typed
        )

    def _renew(self, results: ResultPage | None) -> None:
        if results:
            self.tokens |= results.tokens

    def _is_stale(self, status: int, results: ResultPage | None) -> bool:
        """Return whether a token or cookie expired, which shows as a refusal, a notice or a bare form."""
        if status in (403, 419, 440) or (results and results.expired and not results.total):
            return True
        is_bare = results is not None and status < 400 and not (results.speaks_of_results or results.count)
        return self._has_session and (status in _STALE_STATUSES or is_bare)

    def _judge_probe(self, search: PagedQuery, status: int, results: ResultPage | None, new: int) -> None:
        if results is None or status >= 400 or not (results.speaks_of_results or new >= 3):
            self.stop(PlanState.NOT_A_SEARCH)
        else:
            self.probing = False
            self._read(search, results, new)

    def _read(self, search: PagedQuery, results: ResultPage, new: int) -> None:
        self._renew(results)
        self.failures = 0
        self.listed += results.count
        if not search.pages:
            self._notice_menu(results, new)
        if not self.has_record_pages and self.same_lists <= 1:
            self.link_surplus += len(results.links) - len(results.rows)
        search.read(results, new, self.tokens)
        self.cap = results.cap or search.cap_shown or self.cap
        if not search.wants_next_page(self.cap):
            self._finish(search)

    def _notice_menu(self, results: ResultPage, new: int) -> None:
        """Treat a list that comes with every query, such as "Most read", as part of the template."""
        listed = [checksum(link.url) for link in results.links][:MAX_FRAME_LINKS]
        self.same_lists = self.same_lists + 1 if listed and listed == self.last_list and not new else 1
        self.last_list = listed
        if self.same_lists == MENU_RESPONSES and not self.stats.is_proven:
            frame = (*listed, *self.form.frame)[: 2 * MAX_FRAME_LINKS]
            self.queries.form, self.listed = replace(self.form, frame=frame), self.found

    def _finish(self, search: PagedQuery) -> None:
        self.searches.remove(search)
        self.dry = False
        if search.is_repeat:
            for earlier in self.best:
                if earlier.values == search.values:
                    earlier.total = search.total
            return
        self.queries.sources[search.source].record(
            new=search.new, listed=search.listed, requests=search.pages or 1, too_many=search.too_many
        )
        if search.hit_cap(self.cap):
            self.queries.split(search.values)
        if search.new:
            search.next, search.tokens = None, {}
            self.best = sorted([*self.best, search], key=lambda search: -search.new)[:REPEATED_QUERIES]
        is_chosen = bool(self.queries.given)
        if (
            not is_chosen
            and self.asked >= KNOWN_TRIAL
            and self.listed >= 30
            and self.found < 0.05 * self.listed
        ):
            self.stop(PlanState.SPENT if self.found else PlanState.NOTHING_HIDDEN)


def _telling(words: Sequence[str]) -> list[str]:
    """Return a page's first words, with the short ones, which are mostly stop words, put last."""
    return sorted(words[: 2 * MAX_FIRST_WORDS], key=lambda word: len(word) < 5)[:MAX_FIRST_WORDS]
