"""The rules that need a worker's memory: traps, robots.txt files at hand, sitemaps and sign-ins."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from scenthound.core.frontier.robots import Robots
from scenthound.core.frontier.scope import Scope
from scenthound.core.frontier.traps import Traps
from scenthound.core.urls import host_of, id_of, normalize, origin_of, path_of
from scenthound.core.values import Verdict
from scenthound.core.visits import (
    SIGN_IN_LOST,
    Content,
    Ending,
    Lead,
    Outlink,
    Role,
    Rule,
    Source,
    State,
    Visit,
    skipped,
)
from scenthound.plugins.auth.credentials import Credentials

ANSWERS_TO_GUESS_SITEMAP = 25
MAX_ORIGINS = 100_000
_MAX_HAZARDS = 100_000

_SIGN_IN_ADDRESS = re.compile(r"(?:log|sign)[-_]?(?:in|on)\b|/(?:sso|auth)\b", re.IGNORECASE)
_LOST = Ending(State.FAILED, SIGN_IN_LOST, "the site asks to sign in again", may_pass=True)


@lru_cache(maxsize=16)  # one page may have a hundred thousand such links
def disallowed(origin: str) -> Ending:
    return skipped(Rule.ROBOTS, f"disallowed by {origin}/robots.txt")


class UrlFilter:
    def __init__(
        self, scope: Scope, credentials: Credentials, robots_of: Callable[[str], Robots | None]
    ) -> None:
        self._scope, self._credentials, self._robots_of = scope, credentials, robots_of
        self._traps = Traps(scope.trap_pages)
        self._answers = Counter[str]()  # by origin
        self._hazards: dict[int, str] = {}  # a URL may have been chosen before its marked link was seen

    def refusal(self, lead: Lead) -> Ending | None:
        """Asked just before a request: settings and traps may have changed since the URL was queued."""
        if hazard := self._hazards.get(lead.id):
            lead = lead._replace(hazard=hazard)
        return self._scope.refusal(lead) or self._traps.refusal(lead)

    def filtered(self, visit: Visit) -> Visit:
        if self._has_lost_sign_in(visit):
            return replace(visit, ending=_LOST, redirect=None)
        lead, content = visit.candidate.lead, visit.content
        if lead.source is Source.PROBE and visit.ending.state is State.FAILED:
            return replace(visit, ending=Ending(State.FETCHED, "probe"))  # our guess is not the site's fault
        is_barren = content is not None and self._is_barren(visit, content)
        is_list = content is not None and content.verdict is Verdict.RESULT_LIST
        outlinks = []
        if len(self._hazards) > _MAX_HAZARDS:
            self._hazards.clear()
        for link, refusal in (
            *visit.outlinks,
            *self._sitemaps(lead, is_redirected=visit.redirect is not None),
        ):
            if link.hazard:
                self._hazards[link.id] = link.hazard
            # Lists of results are all alike, which speaks against more of them but not against their records.
            if is_barren and (not is_list or path_of(link.url) == path_of(lead.url)):
                link = link._replace(is_suspect=True)
            outlinks.append(Outlink(link, refusal or self._by_robots(link.url)))
        return replace(
            visit, outlinks=tuple(outlinks), is_barren=is_barren, is_signed_in=self._is_signed_in(lead)
        )

    def _is_barren(self, visit: Visit, content: Content) -> bool:
        lead, title = visit.candidate.lead, "" if content.is_list or content.verdict else content.title
        return self._traps.is_barren(lead, visit.candidate.host, content.wording, title, content.content_hash)

    def _by_robots(self, url: str) -> Ending | None:
        robots = self._robots_of(origin := origin_of(url))
        return disallowed(origin) if robots and not robots.allows(url) else None

    def _sitemaps(self, parent: Lead, *, is_redirected: bool) -> list[Outlink]:
        """Those that robots.txt names, on any host, or else a guess. A seed's host has earned one at once."""
        if parent.role is not Role.PAGE or is_redirected:
            return []
        if len(self._answers) > MAX_ORIGINS:
            self._answers.clear()
        self._answers[origin := origin_of(parent.url)] += 1
        named = (self._robots_of(origin) or Robots()).sitemaps
        if self._answers[origin] != (
            1 if named or parent.source is Source.SEED else ANSWERS_TO_GUESS_SITEMAP
        ):
            return []
        source, outlinks = Source.SITEMAP if named else Source.PROBE, []
        for url in filter(None, (normalize(each, origin) for each in named or ["/sitemap.xml"])):
            lead = Lead(id_of(url), url, parent.depth + 1, parent.id, source=source, role=Role.LISTING)
            lead = lead._replace(extra_hops=parent.extra_hops)
            outlinks.append(Outlink(lead, self._scope.refusal(lead)))
        return outlinks

    def _is_signed_in(self, lead: Lead) -> bool:
        return bool(self._credentials) and self._credentials.covers(host_of(lead.url))

    def _has_lost_sign_in(self, visit: Visit) -> bool:
        lead = visit.candidate.lead
        if not self._is_signed_in(lead) or _SIGN_IN_ADDRESS.search(path_of(lead.url)):
            return False
        is_sent_away = visit.redirect and _SIGN_IN_ADDRESS.search(path_of(visit.redirect.lead.url))
        return bool(is_sent_away or visit.status == 401 or visit.ending.reason == Verdict.SIGN_IN)
