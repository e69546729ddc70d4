"""Decides whether a URL may be requested.

`UrlFilter.refusal` is called when a link is found, again just before the request, and by `explain`. A
refusal names its exact rule. Each caller's filter applies what it knows: only a worker's has seen the
pages that show a trap, and robots.txt counts once it has been downloaded.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from scenthound.core.focus.languages import hinted_language, parse_language
from scenthound.core.focus.topic import Topic
from scenthound.core.frontier.robots import Robots
from scenthound.core.frontier.scope import Scope
from scenthound.core.frontier.traps import Traps
from scenthound.core.urls import origin_of, path_of
from scenthound.core.values import Link, Verdict
from scenthound.core.visits import Content, Ending, Lead, Outlink, Rule, Visit, skipped
from scenthound.settings import Settings

_MAX_HAZARDS = 100_000

RobotsOf = Callable[[str], Robots | None]  # by origin, and None if the file is not in memory


class UrlFilter:
    def __init__(self, settings: Settings) -> None:
        self.scope, self._settings = Scope(settings), settings
        self._admits_language = Topic(languages=tuple(map(parse_language, settings.languages))).admits
        self._traps = Traps(settings.trap_pages)
        self._hazards: dict[int, str] = {}  # a URL may be chosen before its unsafe link is committed

    def refusal(self, lead: Lead, robots: Robots | None = None) -> Ending | None:
        """Return why a URL must not be requested, or None if it may be."""
        if hazard := self._hazards.get(lead.id):
            lead = lead._replace(hazard=hazard)
        return self.scope.refusal(lead) or self._traps.refusal(lead) or robots_refusal(lead.url, robots)

    def language_refusal(self, link: Link, page: Lead, language: str) -> Ending | None:
        """Refuse a link on a page in an unwanted language, except on a seed or to a wanted language."""
        if self._admits_language(language) or not page.depth:
            return None
        if (hinted := hinted_language(link)) and self._admits_language(hinted):
            return None
        return skipped(Rule.SCOPE, f"only pages in another language ({language}) link to it (--language)")

    def observe(self, visit: Visit, robots_of: RobotsOf) -> Visit:
        """Learn traps and unsafe links from a visit, and check its outlinks against robots.txt."""
        lead, content = visit.candidate.lead, visit.content
        is_barren = content is not None and self._is_barren(visit, content)
        is_list = content is not None and content.verdict is Verdict.RESULT_LIST
        if len(self._hazards) > _MAX_HAZARDS:
            self._hazards.clear()
        outlinks = []
        for link, refusal in visit.outlinks:
            if link.hazard:
                self._hazards[link.id] = link.hazard
            # Result lists are all alike, which counts against further lists but not against their records.
            if is_barren and (not is_list or path_of(link.url) == path_of(lead.url)):
                link = link._replace(is_suspect=True)
            outlinks.append(
                Outlink(link, refusal or robots_refusal(link.url, robots_of(origin_of(link.url))))
            )
        return replace(visit, outlinks=tuple(outlinks), is_barren=is_barren)

    def _is_barren(self, visit: Visit, content: Content) -> bool:
        lead, title = visit.candidate.lead, "" if content.is_list or content.verdict else content.title
        return self._traps.is_barren(lead, visit.candidate.host, content.wording, title, content.content_hash)


def robots_refusal(url: str, robots: Robots | None) -> Ending | None:
    return _disallowed(origin_of(url)) if robots and not robots.allows(url) else None


@lru_cache(maxsize=16)  # one page may have a hundred thousand such links
def _disallowed(origin: str) -> Ending:
    return skipped(Rule.ROBOTS, f"disallowed by {origin}/robots.txt")
