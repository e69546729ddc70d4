"""The conversation with one form: what is asked, what came back, and when to stop.

A plan is deterministic, and all that it knows is in its fields, each of which is bounded. Saved in
the same commit as the asks that it gave out, it can be taken up by any worker. It keeps no list of
records: the collection knows which are new, and says so with each answer.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

import msgspec

from scenthound.core import urls
from scenthound.core.values import Request
from scenthound.errors import ScenthoundError
from scenthound.plugins.forms.given import check_values
from scenthound.plugins.forms.harvest import ON_TOPIC, Harvest
from scenthound.plugins.forms.judge import Ruling, judge
from scenthound.plugins.forms.listing import MAX_FRAME_LINKS, checksum
from scenthound.plugins.forms.model import Form, Role
from scenthound.plugins.forms.queries import Queries, Values
from scenthound.plugins.forms.results import Results
from scenthound.plugins.forms.search import Search
from scenthound.plugins.forms.submit import search_button, submit, with_tokens
from scenthound.plugins.forms.words import words_of

QUERY_LIMIT = 1000
MAX_OUTSTANDING = 3
MAX_FAILURES = 6  # in a row
MAX_FIRST_WORDS = 20
ASKED_AGAIN = 20  # queries, at a refresh
MENU_ANSWERS = 3  # in a row with one list, which is then no answer
LINKS_TO_DROP_ROWS = 30
KNOWN_TRIAL = 5  # queries, after which a form that lists only known pages is left

_STALE_STATUSES = frozenset({400, 401, 403, 409, 410, 412, 419, 422, 440, 500})


class State(StrEnum):
    ASKING = "asking"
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
class Ask:
    id: int  # as `urls.id_of` makes them: the same whatever the tokens, and new for each retry or refresh
    request: Request
    query: str
    page: int  # 1 for a submission, more for a later page, 0 for a reload of the form's page
    typed: str = ""  # the query's values


@dataclass(slots=True)
class Plan:
    queries: Queries
    limit: int
    probing: bool
    tokens: dict[str, str]
    harvest: Harvest
    stopped: State | None = None
    searches: list[Search] = field(default_factory=list)  # begun, and not finished
    outstanding: dict[int, Ask] = field(default_factory=dict)
    best: list[Search] = field(default_factory=list)
    needs_reload: bool = False
    dry: bool = False  # no vein had a query, the last time that one was wanted
    cap: int | None = None
    failures: int = 0
    requests: int = 0
    serial: int = 0
    listed: int = 0
    found: int = 0
    last_list: list[int] = field(default_factory=list)  # checksums of the links on the latest first page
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
        judgement = judge(form)
        if not judgement.permits(allowed):
            why = "it was denied" if allowed is False else judgement.reasons[0]
            raise ScenthoundError(
                f"Form {form.key} is not sent ({why}). Choose another from the list of forms."
            )
        check_values(form, given or {})
        queries = Queries(
            form,
            given={name: list(values) for name, values in (given or {}).items() if values},
            year=year,
            topic_words=list(words_of(topic)[:MAX_FIRST_WORDS]),
            page_words=_telling(words_of(f"{page_text} {form.heading}")),
        )
        probing = judgement.verdict is Ruling.PROBE and not allowed
        queries.open_veins(limit, blank_first=not probing)
        tokens = {token.name: token.values[0] for token in form.having(Role.TOKEN)}
        # A search page has few words, so one that is not on topic may still front a database that is.
        return cls(queries, limit, probing, tokens, Harvest(prior=0.3 + 0.4 * page_reward))

    def succeed(self, earlier: "Plan") -> None:
        """Take the place of an earlier plan for the same form, whose asks are then no longer awaited."""
        self.serial, self.requests = earlier.serial, earlier.requests
        self.harvest.is_proven = earlier.harvest.is_proven
        self.found = self.listed = self.harvest.read = earlier.found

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
        """The queries that have been answered, of those that are planned."""
        waiting = sum(not search.pages and not search.is_repeat for search in self.searches)
        return min(self.asked - waiting, self.requests)

    @property
    def state(self) -> State:
        if self.stopped:
            return self.stopped
        if self.searches:
            return State.ASKING
        if self.asked >= self.limit:
            return State.LIMIT
        if not self.dry:
            return State.ASKING
        return State.SPENT if any(vein.is_spent for vein in self.queries.veins) else State.NO_WORDS

    @property
    def is_over(self) -> bool:
        return self.state is not State.ASKING

    @property
    def promise(self) -> float:
        """What a request should bring: a query and the records that it lists share their worth."""
        rate = max((vein.rate(5) for vein in self.queries.veins[1:] if not vein.is_spent), default=1)
        return self.harvest.worth * min(0.95, 1 - 1 / (1 + max(rate, 1)))

    @property
    def has_record_pages(self) -> bool:
        """Whether its records have pages, so that a row without a link is only another view of one."""
        return self.link_surplus >= LINKS_TO_DROP_ROWS

    def awaits(self, ask_id: int) -> bool:
        return not self.stopped and ask_id in self.outstanding

    def is_about(self, topic: str) -> bool:
        return self.queries.topic_words == list(words_of(topic)[:MAX_FIRST_WORDS])

    def next(self, *, repeats_only: bool = False) -> list[Ask]:
        """The requests that may be made now. Call it again after each report."""
        asks: list[Ask] = []
        # A server that keeps the search in a session can hold only one at a time.
        room = 1 if self.probing or self._has_session or not self.harvest.on_topic else MAX_OUTSTANDING
        while not self.stopped and len(self.outstanding) < room and (ask := self._ask(room, repeats_only)):
            self.outstanding[ask.id] = ask
            asks.append(ask)
        return asks

    def answered(self, ask: Ask, status: int, results: Results | None, new: int = 0) -> None:
        """Report an ask's end: status 0 for no answer, and how many records were `new` to the collection."""
        if self.outstanding.pop(ask.id, None) is None:
            return
        self.requests += 1
        self.found += new
        search = self._search_of(ask)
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
            self.stop(State.REFUSED)

    def withdraw(self, ask: Ask) -> None:
        """Take back an ask that was not sent. `next` gives it out again."""
        if self.outstanding.pop(ask.id, None):
            self.needs_reload |= not ask.page
            if search := self._search_of(ask):
                search.ask_id = None

    def ruled_out(self, ask: Ask, *, was_sent: bool) -> None:
        """Report that robots.txt or the scope stopped an ask, or the redirect that it was answered with."""
        if ask.id not in self.outstanding:
            return
        if was_sent or self.requests:  # it may hold for this page or this word only
            self.answered(ask, 0, None)
        else:
            self.withdraw(ask)
            self.stopped = State.DISALLOWED

    def learn(self, words: Iterable[str], relevance: float) -> None:
        """Report a record that this form found, once it is fetched. Only relevant ones lend their words."""
        self.harvest.add(relevance)
        if relevance >= ON_TOPIC or not self.harvest.on_topic:
            self.queries.vocabulary.add(words)
            self.queries.records += 1
            self.dry = False
        if self.harvest.is_off_topic:
            self.stop(State.OFF_TOPIC)

    def pass_over(self, *, is_lost: bool) -> None:
        """Report a record that has nothing to teach: it has moved, or it gave no new page."""
        self.harvest.read += 1
        self.harvest.lost += is_lost
        if self.harvest.is_mostly_lost:
            self.stop(State.NO_RECORDS)

    def resume(self, *, trusted: bool = False) -> None:
        """Go on after a stop. A form that the user has `trusted` gets a new trial, and needs no probe."""
        if trusted and self.stopped:
            self.harvest.forget()
        self.probing &= not trusted
        self.stopped, self.failures, self.harvest.lost = None, 0, 0

    def ask_again(self) -> int:
        """Open the most productive queries again, for the records added since. Returns how many."""
        if not self.best or self.stopped in (State.OFF_TOPIC, State.NO_RECORDS):
            return 0
        for ask in list(self.outstanding.values()):
            self.withdraw(ask)
        self.resume()
        self.needs_reload = self._has_session
        begun = [search for search in self.searches if not search.is_repeat]
        self.searches = [search.again() for search in self.best] + begun
        return len(self.best)

    def preview(self, most: int) -> list[tuple[str, Request]]:
        """The next queries, as far as they can be told without answers. The plan stays as it is."""
        copy = self.load(self.dump())
        while not copy.is_over and len(copy.searches) < most and copy._begin():
            pass
        return [
            (search.query, search.next or copy.request_for(search.values)) for search in copy.searches[:most]
        ]

    def stop(self, why: State) -> None:
        self.stopped = self.stopped or why
        self.searches.clear()

    def request_for(self, values: Values) -> Request:
        return submit(self.form, self.queries.background() | self.tokens | values, search_button(self.form))

    @property
    def _has_session(self) -> bool:
        return bool(self.tokens) or self.form.method == "POST"

    def _search_of(self, ask: Ask) -> Search | None:
        return next((search for search in self.searches if search.ask_id == ask.id), None)

    def _ask(self, room: int, repeats_only: bool) -> Ask | None:
        if self.needs_reload:
            self.needs_reload = False
            return self._issue(Request(self.form.page_url), "(the form's page)", 0)
        if self.harvest.lags_behind(self.found) and not repeats_only:
            return None
        idle = (s for s in self.searches[:room] if s.ask_id is None and (s.is_repeat or not repeats_only))
        search = next(idle, None) or (None if repeats_only else self._begin())
        if search is None:
            return None
        if search.next:
            request = with_tokens(search.next, search.tokens, self.tokens)
        else:
            request = self.request_for(search.values)
        ask = self._issue(request, search.query, search.pages + 1, " ".join(search.values.values()))
        search.ask_id = ask.id
        return ask

    def _begin(self) -> Search | None:
        if self.dry or self.asked >= self.limit:
            return None
        if (chosen := self.queries.choose()) is None:
            self.dry = True
            return None
        vein, values = chosen
        self.searches.append(Search(values, vein, known=self.queries.known_with(values)))
        return self.searches[-1]

    def _issue(self, request: Request, query: str, page: int, typed: str = "") -> Ask:
        self.serial += 1
        identity = f"{self.form.key} {query} {page} {self.serial}".encode()
        return Ask(urls.id_of(f"{urls.origin_of(request.url)}/", identity), request, query, page, typed)

    def _renew(self, results: Results | None) -> None:
        if results:
            self.tokens |= results.tokens

    def _is_stale(self, status: int, results: Results | None) -> bool:
        """A lapsed token or cookie shows as a refusal, as a notice, or as the bare form again."""
        if status in (403, 419, 440) or (results and results.expired and not results.total):
            return True
        is_bare = results is not None and status < 400 and not (results.speaks_of_results or results.count)
        return self._has_session and (status in _STALE_STATUSES or is_bare)

    def _judge_probe(self, search: Search, status: int, results: Results | None, new: int) -> None:
        if results is None or status >= 400 or not (results.speaks_of_results or new >= 3):
            self.stop(State.NOT_A_SEARCH)
        else:
            self.probing = False
            self._read(search, results, new)

    def _read(self, search: Search, results: Results, new: int) -> None:
        self._renew(results)
        self.failures = 0
        self.listed += results.count
        if not search.pages:
            self._notice_menu(results, new)
        if not self.has_record_pages and self.same_lists <= 1:
            self.link_surplus += len(results.links) - len(results.rows)
        search.read(results, new, self.tokens)
        self.cap = results.cap or search.cap_shown or self.cap
        if not search.is_worth_turning(self.cap):
            self._finish(search)

    def _notice_menu(self, results: Results, new: int) -> None:
        """A list that comes whatever is asked, such as "Most read", belongs to the frame of the page."""
        listed = [checksum(link.url) for link in results.links][:MAX_FRAME_LINKS]
        self.same_lists = self.same_lists + 1 if listed and listed == self.last_list and not new else 1
        self.last_list = listed
        if self.same_lists == MENU_ANSWERS and not self.harvest.is_proven:
            frame = (*listed, *self.form.frame)[: 2 * MAX_FRAME_LINKS]
            self.queries.form, self.listed = replace(self.form, frame=frame), self.found

    def _finish(self, search: Search) -> None:
        self.searches.remove(search)
        self.dry = False
        if search.is_repeat:
            for earlier in self.best:
                if earlier.values == search.values:
                    earlier.total = search.total
            return
        self.queries.veins[search.vein].record(
            new=search.new, listed=search.listed, requests=search.pages or 1, too_many=search.too_many
        )
        if search.hit_cap(self.cap):
            self.queries.split(search.values)
        if search.new:
            search.next, search.tokens = None, {}
            self.best = sorted([*self.best, search], key=lambda search: -search.new)[:ASKED_AGAIN]
        is_chosen = bool(self.queries.given)
        if (
            not is_chosen
            and self.asked >= KNOWN_TRIAL
            and self.listed >= 30
            and self.found < 0.05 * self.listed
        ):
            self.stop(State.SPENT if self.found else State.NOTHING_HIDDEN)


def _telling(words: Sequence[str]) -> list[str]:
    """A page's first words, with the short ones, which are mostly grammar, put last."""
    return sorted(words[: 2 * MAX_FIRST_WORDS], key=lambda word: len(word) < 5)[:MAX_FIRST_WORDS]
