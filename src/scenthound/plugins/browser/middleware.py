"""Renders the pages that need it. Their scripts' requests obey robots.txt, and are counted and archived."""

from dataclasses import replace

from scenthound.core.engine.middleware import Middleware, Parse, WorkerContext
from scenthound.core.fetch import agent_string
from scenthound.core.frontier import queue
from scenthound.core.storage.database import Database
from scenthound.core.storage.schema import urls
from scenthound.core.values import Media, Outcome, Request, Response, Verdict
from scenthound.core.visits import Lane, Visit
from scenthound.plugins.browser.chromium import Browser
from scenthound.plugins.browser.plugin import NAME
from scenthound.settings import Settings


def browser_for(settings: Settings) -> Browser:
    return Browser(settings.browser, agent_string(settings.agent, settings.contact))


def requeue_shells(database: Database) -> None:
    """Queue the pages that failed for want of a browser."""
    with database.write() as db:
        queue.requeue(db, urls.c.reason == Verdict.NEEDS_BROWSER, Lane.CRAWL)


class Rendering(Middleware):
    spare_requests = 100
    alters_pages = True

    def __init__(self, worker: WorkerContext) -> None:
        self._worker, self._browser = worker, browser_for(worker.settings)

    async def __aexit__(self, *_: object) -> None:
        await self._browser.close()

    async def after(self, visit: Visit, response: Response, parse: Parse) -> Visit:
        if not self._wants_rendering(visit):
            return visit
        worker, requests, warc_records = self._worker, 1, []

        async def fetch(request: Request) -> Outcome | None:
            nonlocal requests
            if not (await worker.downloader.allows(request.url) and worker.may_spend()):
                return None
            requests += 1
            if isinstance(outcome := await worker.downloader.send(request), Response):
                warc_records.append(await worker.capture(outcome))
            return outcome

        visit = await parse(await self._browser.render(response, fetch))
        return replace(visit, requests=requests, warc_records=(*visit.warc_records, *warc_records))

    def _wants_rendering(self, visit: Visit) -> bool:
        if visit.content and visit.content.media is Media.HTML and not visit.result.reason:
            return self._worker.settings.render == "always" or NAME in visit.items
        return visit.result.reason == Verdict.NEEDS_BROWSER
