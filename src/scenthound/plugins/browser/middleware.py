"""Renders the pages that need it. Their scripts' requests obey robots.txt, and are counted and archived."""

from dataclasses import replace
from functools import lru_cache

from scenthound.core.engine.middleware import Middleware, Parse, WorkerContext
from scenthound.core.fetch import agent_string
from scenthound.core.frontier import queue
from scenthound.core.storage.database import Database
from scenthound.core.storage.schema import urls
from scenthound.core.urls import origin_of
from scenthound.core.values import Media, Outcome, Request, Response, Verdict
from scenthound.core.visits import Lane, State, UrlResult, Visit
from scenthound.plugins.browser.chromium import Browser
from scenthound.plugins.browser.explorer import Explorer
from scenthound.plugins.browser.model import AppModel
from scenthound.plugins.browser.plugin import NAME
from scenthound.plugins.browser.settings import BrowserSettings
from scenthound.plugins.browser.views import View
from scenthound.settings import Settings

MAX_APPLICATIONS = 16  # origins whose models are kept

_GONE = UrlResult(State.FAILED, "view not reached", "a control on the way to it is gone")
_UNFINISHED = UrlResult(State.FAILED, "view not reached", "time or budget ran out", is_temporary=True)


def browser_for(settings: Settings) -> Browser:
    return Browser(BrowserSettings.of(settings).browser, agent_string(settings.agent, settings.contact))


def requeue_shells(database: Database) -> None:
    """Queue the pages that failed for want of a browser."""
    with database.write() as db:
        queue.requeue(db, urls.c.reason == Verdict.NEEDS_BROWSER, Lane.CRAWL)


class Rendering(Middleware):
    spare_requests = 100
    alters_pages = True

    def __init__(self, worker: WorkerContext) -> None:
        self._worker, self._browser = worker, browser_for(worker.settings)
        self._model_of = lru_cache(MAX_APPLICATIONS)(lambda _origin: AppModel())

    async def __aexit__(self, *_: object) -> None:
        await self._browser.close()

    async def after(self, visit: Visit, response: Response, parse: Parse) -> Visit:
        url = response.request.url
        if not self._wants_rendering(visit):
            return visit
        worker, requests, warc_records = self._worker, 1, []
        has_budget = True

        async def fetch(request: Request) -> Outcome | None:
            nonlocal requests, has_budget
            if not await worker.downloader.allows(request.url):
                return None
            if not worker.may_spend():
                has_budget = False
                return None
            requests += 1
            if isinstance(outcome := await worker.downloader.send(request), Response):
                warc_records.append(await worker.capture(outcome))
            return outcome

        model, is_revisit = self._model_of(origin_of(url)), visit.candidate.cached is not None
        explorer = Explorer(model, View.of(url), lambda: has_budget, is_revisit=is_revisit)
        rendered = await self._browser.render(response, fetch, explorer)
        visit = await parse(rendered)
        if "#" in url and not explorer.is_view_whole:
            result = _GONE if explorer.is_view_gone else _UNFINISHED
            visit = replace(visit, result=result, content=None, outlinks=(), records=(), items={})
        return replace(visit, requests=requests, warc_records=(*visit.warc_records, *warc_records))

    def _wants_rendering(self, visit: Visit) -> bool:
        if visit.content and visit.content.media is Media.HTML and not visit.result.reason:
            is_view = "#" in visit.candidate.lead.url
            return (
                is_view or NAME in visit.items or BrowserSettings.of(self._worker.settings).render == "always"
            )
        return visit.result.reason == Verdict.NEEDS_BROWSER
