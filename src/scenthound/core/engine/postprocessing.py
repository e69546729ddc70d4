"""The last step before a visit is committed. It needs the worker's memory, so the pool cannot do it."""

from dataclasses import replace

from scenthound.core.engine.sitemaps import SitemapDiscovery
from scenthound.core.frontier.url_filter import RobotsOf, UrlFilter
from scenthound.core.visits import SIGN_IN_LOST, Source, State, UrlResult, Visit

_PROBED = UrlResult(State.FETCHED, "probe")


class Postprocessor:
    def __init__(self, url_filter: UrlFilter, robots_of: RobotsOf = lambda _: None) -> None:
        self._url_filter, self._robots_of = url_filter, robots_of
        self._sitemaps = SitemapDiscovery(url_filter, robots_of)

    def __call__(self, visit: Visit) -> Visit:
        if visit.result.reason == SIGN_IN_LOST:  # the response says nothing about the URL or its site
            return visit
        if visit.candidate.lead.source is Source.PROBE and visit.result.state is State.FAILED:
            return replace(visit, result=_PROBED)  # a URL that we guessed is no broken link
        return self._url_filter.observe(self._sitemaps.add_to(visit), self._robots_of)
