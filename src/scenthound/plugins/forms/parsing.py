"""The pool's share of search forms: noting those on a page, and reading the answer to a query."""

from collections.abc import Callable, Container
from dataclasses import replace

from xxhash import xxh3_64_hexdigest

from scenthound.core.dom import Tree
from scenthound.core.frontier.scope import Scope
from scenthound.core.urls import id_of, origin_of
from scenthound.core.values import Document, Link, Media, Request, Verdict
from scenthound.core.visits import (
    Asked,
    Candidate,
    Content,
    Ending,
    Evidence,
    Lead,
    Outlink,
    Role,
    State,
    Visit,
)
from scenthound.plugins.forms.answers import is_jump_target, is_record, is_result_list
from scenthound.plugins.forms.find import find_forms
from scenthound.plugins.forms.judge import judge
from scenthound.plugins.forms.leads import leads_to_forms
from scenthound.plugins.forms.listing import frame_of
from scenthound.plugins.forms.messages import FormRequest, Note, packed, unpacked
from scenthound.plugins.forms.model import Form
from scenthound.plugins.forms.results import Results, read_results
from scenthound.plugins.forms.rows import Row

ROW_PARAMETER = "scenthound-row"
_PAGE_TEXT_CHARS = 1000
_ANCHOR_CHARS = 100
_KEEPS_METHOD = (307, 308)
_WALLS = (Verdict.BLOCKED, Verdict.CHALLENGE, Verdict.SIGN_IN, Verdict.NEEDS_BROWSER)

ContentOf = Callable[[Lead, Document], Content]


def id_of_form(form: Form) -> int:
    """An id among those of URLs, by which the pool is told that a form has been noted."""
    return id_of(f"{origin_of(form.action)}/", form.key.encode())


def form_request_of(lead: Lead) -> FormRequest | None:
    """What a query is to send, unless it has been answered already."""
    errand = lead.ask and Asked.of(lead.ask).errand
    return unpacked(errand, FormRequest) if errand else None


class FormReader:
    """Reads one answer: `inspect` is shown its tree, if it has one, before the other methods are called."""

    def __init__(self, lead: Lead, scope: Scope, noted: Container[int]) -> None:
        self._lead, self._scope, self._noted = lead, scope, noted
        self._errand = form_request_of(lead) if lead.role is Role.QUERY else None
        self._new: list[Form] = []
        self._results: Results | None = None
        self._is_linked_list = False

    def inspect(self, tree: Tree) -> None:
        url = self._lead.url
        if errand := self._errand:
            self._results = read_results(tree, url, errand.form, errand.ask.page, errand.ask.typed)
            return
        on_page = find_forms(tree, url)
        if new := [form for form in on_page if id_of_form(form) not in self._noted]:
            frame = frame_of(tree, url)
            self._new = [replace(form, frame=frame) for form in new]
        self._is_linked_list = "?" in url and is_result_list(tree, url, on_page)

    def judged(self, document: Document) -> Document:
        """A list of results is no page to keep, even if a plain link led to it."""
        is_list = self._is_linked_list and document.verdict in (None, Verdict.NOINDEX, Verdict.SOFT_404)
        return replace(document, verdict=Verdict.RESULT_LIST) if is_list else document

    def notes(self, document: Document, reward: float) -> tuple[bytes, ...]:
        text = f"{document.title} {document.text[:_PAGE_TEXT_CHARS]}" if self._new else ""
        return tuple(packed(Note(form, judge(form), text, reward)) for form in self._new)

    def answer(self, visit: Visit, document: Document, content_of: ContentOf) -> Visit:
        """A query's visit: the records that its answer links to, or holds."""
        assert self._errand
        lead, results, form = self._lead, self._results, self._errand.form
        visit = replace(visit, ending=Ending(State.FETCHED, Verdict.RESULT_LIST))
        if not self._errand.ask.page:
            return replace(
                visit, ending=Ending(State.FETCHED, "form's page"), results=packed(results or Results())
            )
        if document.verdict in _WALLS and not (results and results.speaks_of_results):
            ending = Ending(State.FAILED, str(document.verdict), document.title)
            return replace(visit, ending=ending, wants_browser=document.verdict is Verdict.NEEDS_BROWSER)
        if lead.redirects and is_record(results, lead.url, form, document.text):
            # It is queued like a listed record, and so is read with all that an ordinary page is.
            results = Results(links=(Link(lead.url, document.title),))
        elif is_jump_target(results, form, document.text):
            results = Results(links=(Link(lead.url, document.title),), total=1)
        if results is None:
            return replace(visit, ending=Ending(State.FAILED, "not a page", "the answer is not HTML"))
        leads = [
            self._record(self._scope.preferred(link.url, lead.url), link.anchor) for link in results.links
        ]
        rows = {self._row(form, row): _as_document(row, document) for row in results.rows}
        return replace(
            visit,
            results=packed(results),
            outlinks=tuple(Outlink(each, self._scope.refusal(each)) for each in leads),
            records=tuple(_kept(visit, each, content_of(each, row)) for each, row in rows.items()),
        )

    def _record(self, url: str, anchor: str) -> Lead:
        query = self._lead
        assert query.ask
        return Lead(
            id_of(url),
            url,
            query.depth,
            query.parent,
            anchor[:_ANCHOR_CHARS],
            source=query.source,
            extra_hops=self._scope.hops_to(url, query),
            ask=Asked.of(query.ask).done(),
        )

    def _row(self, form: Form, row: Row) -> Lead:
        """A row's address is that of the form's page, with a parameter that only its text decides."""
        digest = xxh3_64_hexdigest(f"{form.key} {row.text}".encode(errors="replace"))
        url = f"{form.page_url}{'&' if '?' in form.page_url else '?'}{ROW_PARAMETER}={digest}"
        return self._record(url, "")._replace(role=Role.ROW)


def redirected(query: Lead, onward: Lead, status: int | None) -> Lead:
    """The next step of a query. Its id is its own, as many queries may be sent on to one address."""
    errand = form_request_of(query)
    assert errand and query.ask
    # What was posted is repeated only where a browser would repeat it, and never to another site.
    is_repeated = status in _KEEPS_METHOD and origin_of(onward.url) == origin_of(query.url)
    request = replace(errand.request, url=onward.url) if is_repeated else Request(onward.url)
    asked = Asked.of(query.ask)._replace(errand=packed(replace(errand, request=request)))
    return onward._replace(id=id_of(onward.url, str(query.id).encode()), ask=asked.to_bytes())


def with_promise(evidence: Evidence, link: Link, reward: float) -> Evidence:
    """Raise a link that looks like the way to a search form, most of all on a page that is on topic."""
    return evidence._replace(promise=max(evidence.promise, leads_to_forms(link) * (1 + reward) / 2))


def _as_document(row: Row, listing: Document) -> Document:
    return Document(Media.HTML, title=row.title, text=row.text, language=listing.language)


def _kept(query: Visit, record: Lead, content: Content) -> Visit:
    candidate = Candidate(record, query.candidate.host, query.candidate.score)
    return replace(query, candidate=candidate, ending=Ending(State.FETCHED), content=content)
