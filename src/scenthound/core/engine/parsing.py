"""From an answer to a visit: all of a page's work that needs only the processor.

It runs in the pool's processes, so this module imports neither the database nor the HTTP client.

A page's analysis is a generator, and each bare `yield` ends a stage. Several pages go through one stage
before any begins the next, which keeps that stage's code and tables in the processor's cache and saves
a third of the time.
"""

import traceback
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from scenthound.core import extract
from scenthound.core.dom import Tree
from scenthound.core.engine.contents import SHORT_CHARS, content_of
from scenthound.core.engine.outlinks import LISTINGS, LinkExtractor, links_of
from scenthound.core.extract.challenges import vendor_in_headers
from scenthound.core.extract.changes.comparison import changed_layers
from scenthound.core.extract.media import body_of
from scenthound.core.focus.classifier import Classifier, Sample, relevance_by, tags_of
from scenthound.core.focus.relevance import PageModel
from scenthound.core.frontier.scope import Scope
from scenthound.core.storage import warc
from scenthound.core.urls import id_of, normalize
from scenthound.core.values import Document, Failure, Media, Response, Verdict
from scenthound.core.visits import (
    CUT_BY_LIMIT,
    CachedCopy,
    Candidate,
    Content,
    Ending,
    Lead,
    Outlink,
    Role,
    State,
    Validators,
    Visit,
)
from scenthound.plugins.forms.parsing import FormReader
from scenthound.settings import Settings

if TYPE_CHECKING:
    from scenthound.plugins.records.presets import Finding

MAX_SEEN = 150_000
_MAX_ERROR_PAGE_BYTES = 2 << 20  # a larger one is judged by its status alone
_REDIRECTS = (301, 302, 303, 307, 308)
_WALLS = (Verdict.BLOCKED, Verdict.CHALLENGE, Verdict.SIGN_IN, Verdict.NEEDS_BROWSER)
_FETCHED = Ending(State.FETCHED)

_Stages = Generator[None, None, Visit]


@dataclass(frozen=True, slots=True)
class Job:
    candidate: Candidate
    response: Response
    previous: Response | None = None  # the held copy, when the answer differs from it


@dataclass(slots=True)
class _Markup:
    """What must be noted of a page's tree before the reading of its text uses the tree up."""

    forms: FormReader
    finding: "Finding | None" = None
    wants_browser: bool = False
    tags: dict[str, str] = field(default_factory=dict)


class Parser:
    def __init__(
        self, settings: Settings, *, reads_links: bool, classifier: Classifier | None = None
    ) -> None:
        self._settings, self._classifier, self._scope = settings, classifier, Scope(settings)
        self._link_extractor = LinkExtractor(settings, self._scope, reads_links=reads_links)
        self._describes = reads_links or settings.has_preset
        self._model = PageModel.of(Settings())
        self._seen: set[int] = set()
        self._preset = None
        if settings.has_preset:
            from scenthound.plugins.records.presets import preset_for

            self._preset = preset_for(settings)

    def brief(self, model: bytes | None, settled: Iterable[int]) -> None:
        """Take a newer page model, and the ids of URLs about which no further link can matter."""
        if model:
            self._model = PageModel.from_bytes(model)
        if len(self._seen) > MAX_SEEN:
            self._seen.clear()
        self._seen.update(settled)

    def parse(self, jobs: Sequence[Job]) -> list[Visit]:
        unfinished, visits = dict(enumerate(map(self._stages, jobs))), {}
        while unfinished := {at: stages for at, stages in unfinished.items() if at not in visits}:
            for at, stages in unfinished.items():
                try:
                    next(stages)
                except StopIteration as end:
                    visits[at] = end.value
                except Exception:  # noqa: BLE001  one bad page never ends a crawl; `explain` shows this
                    visits[at] = unreadable(jobs[at], traceback.format_exc(limit=-3))
        return [visits[at] for at in range(len(jobs))]

    def _stages(self, job: Job) -> _Stages:
        response, held = job.response, job.candidate.held
        vendor = vendor_in_headers(response)
        if held and response.status in (200, 304) and not (job.previous or vendor):
            return _unchanged(job, held)
        visit = Visit(
            job.candidate,
            _FETCHED,
            requests=1,
            status=response.status,
            validators=_validators_of(response),
            packs=(warc.capture(response),),
            has_cookies=response.has_cookies,
        )
        if vendor:
            return replace(visit, ending=_challenged(vendor))
        if response.status in _REDIRECTS:
            return self._link_extractor.redirected(
                visit, normalize(response.header("location"), response.request.url)
            )
        yield
        body = body_of(response, self._settings.max_bytes)
        if not 200 <= response.status < 300:
            return replace(visit, ending=_refused(response, body))
        if isinstance(body, Failure):
            return replace(visit, ending=Ending(State.FAILED, body.cause, body.detail))

        lead = job.candidate.lead
        document, markup = self._read(lead, response, body)
        del body
        if document.verdict is Verdict.CHALLENGE:
            return replace(visit, ending=_challenged(document.title))
        if document.moved_to and not document.text[SHORT_CHARS:]:
            return self._link_extractor.redirected(visit, document.moved_to)
        if lead.role is Role.QUERY:
            return markup.forms.answer(visit, document, self._content)
        if document.media is Media.OTHER:
            kind = response.header("content-type").partition(";")[0] or "no media type"
            return replace(
                visit, ending=Ending(State.FAILED, "not a page", f"it has no text to read ({kind})")
            )
        if self._preset and not markup.finding:
            markup.finding = self._preset.read(document.text, lead)
        if document.media in LISTINGS:
            dates = tuple((id_of(link.url), link.modified_at) for link in document.links if link.modified_at)
            outlinks = self._outlinks(lead, document, 0, markup)
            return replace(
                visit,
                ending=Ending(State.FETCHED, "listing", CUT_BY_LIMIT * document.is_cut),
                outlinks=outlinks,
                dates=dates,
            )
        return (yield from self._page(job, visit, markup.forms.judged(document), markup))

    def _read(self, lead: Lead, response: Response, body: bytes) -> tuple[Document, _Markup]:
        markup = _Markup(FormReader(lead, self._scope, self._seen))

        def inspect(tree: Tree) -> None:
            markup.finding = self._preset.read(tree, lead) if self._preset else None
            markup.wants_browser = self._settings.render == "auto" and extract.wants_browser(tree)
            markup.tags = tags_of(tree) if self._classifier else {}
            markup.forms.inspect(tree)

        document = extract.read(
            response,
            body,
            wanted=lambda url: id_of(url) not in self._seen,
            describe=self._describes,
            is_listing=lead.role is Role.LISTING,
            inspect=inspect,
        )
        return document, markup

    def _page(self, job: Job, visit: Visit, document: Document, markup: _Markup) -> _Stages:
        lead, response = job.candidate.lead, job.response
        yield
        judged = self._model.judge(lead.url, document)
        yield
        content = content_of(lead, document, judged, self._scope)
        if lead.role is Role.PROBE:
            return replace(visit, ending=Ending(State.FETCHED, "probe"), content=content)
        yield
        if markup.finding:
            content = markup.finding.judge(lead, content)
        if self._classifier:
            said = relevance_by(
                self._classifier, Sample(lead.url, document.title, document.text, markup.tags)
            )
            content = replace(content, reward=said, relevance=said, is_classified=True)
        visit = replace(
            visit,
            ending=Ending(State.FETCHED, "", CUT_BY_LIMIT * document.is_cut),
            content=content,
            outlinks=self._outlinks(lead, document, content.reward, markup),
            forms=markup.forms.notes(document, content.reward),
            wants_browser=markup.wants_browser or document.verdict is Verdict.NEEDS_BROWSER,
        )
        if document.verdict in _WALLS or lead.role is Role.LISTING:
            may_pass = document.verdict is Verdict.BLOCKED
            ending = Ending(State.FAILED, document.verdict or "not a listing", document.title, may_pass)
            return replace(visit, ending=ending, content=None)
        if job.previous:
            return replace(visit, layers=changed_layers(job.previous, response, self._settings.max_bytes))
        return visit

    def _content(self, lead: Lead, document: Document) -> Content:
        return content_of(lead, document, self._model.judge(lead.url, document), self._scope)

    def _outlinks(
        self, lead: Lead, document: Document, reward: float, markup: _Markup
    ) -> tuple[Outlink, ...]:
        found = self._link_extractor.outlinks(lead, document, reward, self._model)
        return (
            markup.finding.steer(found, links_of(document), self._scope) if markup.finding else tuple(found)
        )


def unreadable(job: Job, detail: str) -> Visit:
    return Visit(job.candidate, Ending(State.FAILED, "unreadable", detail), 1, job.response.status)


def _validators_of(response: Response) -> Validators:
    if response.rendered is not None:  # an unchanged shell says nothing of what its scripts bring
        return Validators(response.started_at)
    return Validators(response.started_at, response.header("etag"), response.header("last-modified"))


def _unchanged(job: Job, held: CachedCopy) -> Visit:
    response, url = job.response, job.candidate.lead.url
    at, etag, last_modified = _validators_of(response)
    digest = held.payload_digest if response.status == 200 else None
    return Visit(
        job.candidate,
        _FETCHED,
        requests=1,
        status=response.status,
        validators=Validators(
            at, etag or held.validators.etag, last_modified or held.validators.last_modified
        ),
        packs=(warc.revisit(response, url, held.validators.at, digest),),
        has_cookies=response.has_cookies,
    )


def _refused(response: Response, body: bytes | Failure) -> Ending:
    status = response.status
    may_pass = status >= 500 or status in (403, 408, 429)
    if isinstance(body, bytes) and len(body) <= _MAX_ERROR_PAGE_BYTES:
        document = extract.read(response, body, wanted=lambda _: False)
        if document.verdict is Verdict.CHALLENGE:
            return _challenged(f"HTTP {status}, {document.title}")
        if status in (401, 403, 429, 503) and document.verdict in _WALLS[:3]:
            return Ending(State.FAILED, str(document.verdict), f"HTTP {status}", may_pass)
    return Ending(State.FAILED, f"HTTP {status}", response.reason, may_pass)


def _challenged(detail: str) -> Ending:
    return Ending(State.FAILED, Verdict.CHALLENGE, detail, may_pass=True)
