"""Finds each origin's sitemaps: those that its robots.txt names, on any host, or else /sitemap.xml."""

from collections import Counter
from dataclasses import replace

from scenthound.core.frontier.robots import Robots
from scenthound.core.frontier.url_filter import RobotsOf, UrlFilter
from scenthound.core.urls import id_of, normalize, origin_of
from scenthound.core.visits import Lead, Outlink, Role, Source, Visit

RESPONSES_TO_GUESS = 25  # from an origin that is no seed's, before /sitemap.xml is worth a request
MAX_ORIGINS = 100_000


class SitemapDiscovery:
    def __init__(self, url_filter: UrlFilter, robots_of: RobotsOf) -> None:
        self._url_filter, self._robots_of = url_filter, robots_of
        self._responses = Counter[str]()  # by origin

    def add_to(self, visit: Visit) -> Visit:
        """Add an origin's sitemaps to the outlinks of one of its pages."""
        page = visit.candidate.lead
        if page.role is not Role.PAGE or visit.redirect:
            return visit
        if len(self._responses) > MAX_ORIGINS:
            self._responses.clear()
        self._responses[origin := origin_of(page.url)] += 1
        named = (self._robots_of(origin) or Robots()).sitemaps
        if self._responses[origin] != (1 if named or page.source is Source.SEED else RESPONSES_TO_GUESS):
            return visit
        source, outlinks = Source.SITEMAP if named else Source.PROBE, list(visit.outlinks)
        for url in filter(None, (normalize(each, origin) for each in named or ["/sitemap.xml"])):
            lead = Lead(id_of(url), url, page.depth + 1, page.id, source=source, role=Role.LISTING)
            lead = lead._replace(extra_hops=page.extra_hops)
            outlinks.append(Outlink(lead, self._url_filter.refusal(lead)))
        return replace(visit, outlinks=tuple(outlinks))
