"""The default order: a link model that learns during the crawl.

A link's score is the reward expected of it, times the chance that it brings a new page at all. The
reward is a ridge regression on the evidence of its in-links and on what similar URLs have brought.
Fixed bonuses add what a request reveals beyond its own reward, and no regression on rewards can learn:
a site's tables of contents come early. Links of off-topic pages stay in the frontier with low scores,
so the crawl tunnels through such pages when it has nothing better.
"""

import re
from collections.abc import Sequence

import numpy as np

from scenthound.core.focus import word_table
from scenthound.core.focus.addresses import Address, address_of, name_of
from scenthound.core.focus.encoder import Encoder
from scenthound.core.focus.features import cosines
from scenthound.core.focus.order import Order
from scenthound.core.focus.tallies import Tallies
from scenthound.core.focus.terms import Floats
from scenthound.core.visits import Evidence, Lead, Lesson

_PRIOR_STRENGTH = 90.0  # the starting weights count as this many requests
_COPY_CHANCE = 0.05  # that another spelling of a requested address brings something new
_EDITION_CHANCE = 0.2  # that its translation, other version or other format does

# A feature is divided by its usual spread, so that one prior strength suits them all.
_FEATURES = {  # name: (spread, starting weight)
    "parents": (0.2, 0.1),
    "name": (0.03, 0.065),
    "context": (0.02, 0.065),
    "name keywords": (0.04, 0.04),
    "context keywords": (0.025, 0.0),
    "on-topic in-links": (0.6, 0.007),
    "off-topic in-links": (0.6, -0.025),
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


class Learned(Order):
    explores = True

    def __init__(self) -> None:
        self._encoder = Encoder(has_table=True, model=None)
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
        address = address_of(lead.url)
        if lesson.is_live and lead.evidence.links:
            (features,) = self._features([lead], [address], _evidence_of([lead]))
            self._gram += np.outer(features, features)
            self._moments += reward * features
            self._names += np.outer([1, reward], self._embedded([lead]))
        for folder in address.folders:
            self._life.add(folder, lesson.is_live)
        if lesson.is_live:
            self._requested.add(address.page, 1)
            self._requested.add(address.work, 1)
            self._by_shape.add(address.shape, reward)
            for group in address.groups:
                self._by_group.add(group, reward)
            for word in _words_of(lead, address):
                self._by_word.add(word, reward)
        self._by_parent.add(lead.parent, reward)
        self._requests += 1
        self._live += lesson.is_live
        self._rewards += reward

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        addresses, evidence = [address_of(lead.url) for lead in leads], _evidence_of(leads)
        rewards = self._features(leads, addresses, evidence) @ np.linalg.solve(self._gram, self._moments)
        rewards += self._bonuses(leads, addresses, evidence)
        by_folder = {each: self._chance_of_life(each) for each in {address.folders for address in addresses}}
        chances = np.array([by_folder[each.folders] * self._chance_of_news(each) for each in addresses])
        scores: list[float] = np.minimum(rewards, rewards * chances).tolist()
        return scores

    def _chance_of_news(self, address: Address) -> float:
        if address.work not in self._requested:
            return 1.0
        return _COPY_CHANCE if address.page in self._requested else _EDITION_CHANCE

    def _chance_of_life(self, folders: Sequence[str]) -> float:
        return self._life.nested_mean(folders, (self._live + 1) / (self._requests + 1))

    def _bonuses(self, leads: Sequence[Lead], addresses: Sequence[Address], evidence: Evidence) -> Floats:
        is_index = np.array([each.is_index for each in addresses])
        is_hub = np.array([_has_hub_word(*each) for each in zip(leads, addresses, strict=True)])
        pages = np.array([self._by_group.count(each.groups[0]) for each in addresses])
        fading = _HUB_DECAY ** (np.array([lead.depth for lead in leads]) - 1.0).clip(min=0)
        fading /= (1 + (pages - 1).clip(min=0) / _HUB_PAGES) ** 1.5
        share, parent = np.asarray(evidence.share), np.clip(evidence.best_parent, 0.02, 0.98)
        bonuses: Floats = (
            _INDEX_BONUS * is_index
            + _NAMED_SITE_BONUS * evidence.named_site
            + _PARENT_BONUS * np.log(parent / (1 - parent))
            + _HUB_BONUS * fading * (share > 0) * (np.sqrt(share) + 0.13 * is_index + 0.4 * is_hub)
        )
        return bonuses

    def _features(self, leads: Sequence[Lead], addresses: Sequence[Address], evidence: Evidence) -> Floats:
        links, groups = np.asarray(evidence.links), self._by_group
        of_request, of_page = self._rewards / (self._requests + 1), self._rewards / (self._live + 1)
        rewarded_names = (self._names[1] - of_page * self._names[0]) / (3 + self._live / 12)
        columns = [
            evidence.parents / (links + 1),
            evidence.name / links.clip(min=1),
            evidence.context / (links + 1),
            evidence.name_keywords / links.clip(min=1),
            evidence.context_keywords / (links + 1),
            np.log1p(evidence.parents),
            np.log1p((links - evidence.parents).clip(min=0)),
            np.where(evidence.meaning, evidence.meaning - 0.1, 0),
            evidence.section,
            cosines(self._embedded(leads), rewarded_names),
            [self._by_parent.mean(lead.parent, of_request) - of_request for lead in leads],
            [groups.mean(each.groups[2], of_page) - of_page for each in addresses],
            [groups.nested_mean(each.groups, of_page) - of_page for each in addresses],
            [self._by_shape.mean(each.shape, of_page) - of_page for each in addresses],
            [self._by_word.lift(_words_of(*each), of_page) for each in zip(leads, addresses, strict=True)],
            evidence.promise,
            [lead.extra_hops for lead in leads],
            np.ones(len(leads)),
        ]
        features: Floats = np.array(columns).T / self._spreads
        return features

    def _embedded(self, leads: Sequence[Lead]) -> Floats:
        return self._encoder.names([name_of(lead.url, lead.anchor) for lead in leads])


def _evidence_of(leads: Sequence[Lead]) -> Evidence:
    """Return the leads' evidence by column: each field is an array."""
    return Evidence(*np.array([lead.evidence for lead in leads]).T)


def _words_of(lead: Lead, address: Address) -> set[str]:
    return {*lead.anchor.lower().split()[:8], *address.words}


def _has_hub_word(lead: Lead, address: Address) -> bool:
    return bool(_HUB_WORD.search(" ".join([lead.anchor.lower(), *address.words[-1:]])))
