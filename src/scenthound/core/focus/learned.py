"""The default order: a link model that learns during the crawl.

A link's score is the reward expected of it, times the chance that it brings a new page at all. The
reward is a ridge regression on the evidence of its in-links and on what similar URLs have brought.
Fixed bonuses add what a request reveals beyond its own reward, and no regression on rewards can learn:
a site's tables of contents come early. Links of off-topic pages stay in the frontier with low scores,
so the crawl tunnels through such pages when it has nothing better.
"""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from scenthound.core.focus import word_table
from scenthound.core.focus.addresses import Address, address_of, name_of
from scenthound.core.focus.features import cosines
from scenthound.core.focus.order import Order
from scenthound.core.focus.tallies import Tallies
from scenthound.core.focus.terms import Floats
from scenthound.core.visits import Evidence, Lead, Lesson

MAX_CACHED_TARGETS = 10_000
_PRIOR_STRENGTH = 60.0  # the starting weights count as this many requests
_COPY_CHANCE = 0.05  # that another spelling of a requested address brings something new
_EDITION_CHANCE = 0.2  # that its translation, other version or other format does

# A feature is divided by its usual spread, so that one prior strength suits them all.
_FEATURES = {  # name: (spread, starting weight)
    "parents": (0.2, 0.1),
    "name": (0.03, 0.065),
    "context": (0.02, 0.08),
    "name keywords": (0.04, 0.04),
    "context keywords": (0.025, 0.0),
    "on-topic in-links": (0.6, 0.007),
    "off-topic in-links": (0.6, -0.04),
    "meaning": (0.1, 0.11),
    "section": (0.1, 0.065),
    "similar names": (0.1, 0.06),
    "siblings": (0.2, 0.075),
    "folder": (0.2, 0.0),
    "prefix": (0.2, 0.09),
    "shape": (0.2, 0.07),
    "words": (0.2, 0.045),
    "promise": (0.1, 0.1),
    "extra hops": (1.0, -0.1),
    "constant": (1.0, 0.0),
}

# The bonuses
_INDEX_BONUS = 0.03  # for a folder's front page
_NAMED_SITE_BONUS = 0.42
_PARENT_BONUS = 0.032  # for each unit of the best parent's log odds, which still differ where rewards are low
_HUB_BONUS, _HUB_DECAY, _HUB_PAGES = 0.36, 0.8, 2  # it fades with depth, and as the host gives pages
_HUB_WORD = re.compile(
    r"\b(?:api|categories|contents|docs|documentation|guide|index|manual|modules|overview|reference|sitemap"
    r"|toc|topics)\b"
)


class _Target(NamedTuple):
    """What a lead's URL and anchor say, which is worked out once."""

    address: Address
    words: frozenset[str]
    is_hub: bool
    name: Floats  # the embedding


class Learned(Order):
    explores = True

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], _Target] = {}
        self.forget()

    def forget(self) -> bool:
        self._spreads, weights = np.array(list(_FEATURES.values())).T
        self._gram = np.diag([_PRIOR_STRENGTH] * (len(_FEATURES) - 1) + [0.01])
        self._moments = self._gram @ weights
        self._life, self._requested = Tallies(), Tallies()
        self._by_parent, self._by_group, self._by_shape, self._by_word = (Tallies() for _ in range(4))
        self._names = np.zeros((2, word_table.DIMENSIONS))  # their sum, and their sum weighted by reward
        self._requests, self._live, self._rewards = 0, 0, 0.0
        return True

    def learn(self, lesson: Lesson) -> None:
        lead, reward = lesson.lead, lesson.reward
        (target,) = self._targets([lead])
        address = target.address
        if lesson.is_live and lead.evidence.links:
            (features,) = self._features([lead], [target], _evidence_of([lead]))
            self._gram += features[:, None] * features
            self._moments += reward * features
            self._names += [target.name, reward * target.name]
        for folder in address.folders:
            self._life.add(folder, lesson.is_live)
        if lesson.is_live:
            self._requested.add(address.page, 1)
            self._requested.add(address.work, 1)
            self._by_shape.add(address.shape, reward)
            for group in address.groups:
                self._by_group.add(group, reward)
            for word in target.words:
                self._by_word.add(word, reward)
        self._by_parent.add(lead.parent, reward)
        self._requests += 1
        self._live += lesson.is_live
        self._rewards += reward

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        targets, evidence = self._targets(leads), _evidence_of(leads)
        rewards = self._features(leads, targets, evidence) @ np.linalg.solve(self._gram, self._moments)
        rewards += self._bonuses(leads, targets, evidence)
        alive = cache(partial(self._life.nested_mean, prior=(self._live + 1) / (self._requests + 1)))
        chances = [alive(each.address.folders) * self._chance_of_news(each.address) for each in targets]
        scores: list[float] = np.minimum(rewards, rewards * chances).tolist()
        return scores

    def _targets(self, leads: Sequence[Lead]) -> list[_Target]:
        if len(self._known) > MAX_CACHED_TARGETS:
            self._known.clear()
        keys = [(lead.url, lead.anchor) for lead in leads]
        if new := [key for key in keys if key not in self._known]:
            names = word_table.load().embed([name_of(*key) for key in new])
            for (url, anchor), name in zip(new, names, strict=True):
                address, said = address_of(url), anchor.lower()
                is_hub = bool(_HUB_WORD.search(" ".join([said, *address.words[-1:]])))
                words = frozenset([*said.split()[:8], *address.words])
                self._known[url, anchor] = _Target(address, words, is_hub, name)
        return [self._known[key] for key in keys]

    def _chance_of_news(self, address: Address) -> float:
        if address.work not in self._requested:
            return 1.0
        return _COPY_CHANCE if address.page in self._requested else _EDITION_CHANCE

    def _bonuses(self, leads: Sequence[Lead], targets: Sequence[_Target], evidence: Evidence) -> Floats:
        count = self._by_group.count
        is_index, is_hub, pages = np.array(
            [(each.address.is_index, each.is_hub, count(each.address.groups[0])) for each in targets]
        ).T
        fading = _HUB_DECAY ** np.maximum([lead.depth - 1 for lead in leads], 0)
        fading /= (1 + np.maximum(pages - 1, 0) / _HUB_PAGES) ** 1.5
        share, parent = np.asarray(evidence.share), np.clip(evidence.best_parent, 0.02, 0.98)
        bonuses: Floats = (
            _INDEX_BONUS * is_index
            + _NAMED_SITE_BONUS * evidence.named_site
            + _PARENT_BONUS * (np.log(parent / (1 - parent)) + 1)
            + _HUB_BONUS * fading * (share > 0) * (np.sqrt(share) + 0.13 * is_index + 0.4 * is_hub)
        )
        return bonuses

    def _features(self, leads: Sequence[Lead], targets: Sequence[_Target], evidence: Evidence) -> Floats:
        links, groups, least_links = np.asarray(evidence.links), self._by_group, np.maximum(evidence.links, 1)
        of_request, of_page = self._rewards / (self._requests + 1), self._rewards / (self._live + 1)
        rewarded_names = (self._names[1] - of_page * self._names[0]) / (3 + self._live / 12)
        columns = [
            evidence.parents / (links + 1),
            evidence.name / least_links,
            evidence.context / (links + 1),
            evidence.name_keywords / least_links,
            evidence.context_keywords / (links + 1),
            np.log1p(evidence.parents),
            np.log1p(np.maximum(links - evidence.parents, 0)),
            np.where(evidence.meaning, evidence.meaning - 0.1, 0),
            evidence.section,
            cosines(np.array([each.name for each in targets]), rewarded_names),
            [self._by_parent.mean(lead.parent, of_request) - of_request for lead in leads],
            [groups.mean(each.address.groups[2], of_page) - of_page for each in targets],
            [groups.nested_mean(each.address.groups, of_page) - of_page for each in targets],
            [self._by_shape.mean(each.address.shape, of_page) - of_page for each in targets],
            [self._by_word.lift(each.words, of_page) for each in targets],
            evidence.promise,
            [lead.extra_hops for lead in leads],
            np.ones(len(leads)),
        ]
        features: Floats = np.array(columns).T / self._spreads
        return features


def _evidence_of(leads: Sequence[Lead]) -> Evidence:
    """Return the leads' evidence by column: each field is an array."""
    values = np.fromiter(chain.from_iterable(lead.evidence for lead in leads), float)
    return Evidence(*values.reshape(len(leads), -1).T)
