"""Relational rules over a link, the page that has it and its siblings there.

After Xu and Zuo, "First-order focused crawling", 2007. Rules are found by subgroup discovery with weighted
covering: each is grown greedily by weighted relative accuracy, and the examples it covers then count less.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from scenthound.core.visits import Lead
from scenthound.plugins.lab.orders.link_history import HistoryOrder, PastRequest

MAX_RULES = 30
MAX_CONDITIONS = 3
MAX_ATTRIBUTES = 300  # the commonest among the links that paid
_LEAST_SUPPORT = 3  # links that paid
_HUB_CHILDREN = 2  # so many relevant pages behind an irrelevant one make its link pay too


class LinkRule(NamedTuple):
    conditions: tuple[str, ...]
    paid: int
    covered: int

    @property
    def precision(self) -> float:
        return self.paid / (self.covered + 2)

    def __str__(self) -> str:
        return f"If {', and '.join(self.conditions)}: {self.paid} of {self.covered} such links paid."


class Relational(HistoryOrder):
    """A link scores the mean precision of the two best rules that it meets."""

    def fit(self, requests: dict[int, PastRequest]) -> None:
        children = Counter(request.lead.parent for request in requests.values() if request.is_relevant)
        paid = [request.is_relevant or children[key] >= _HUB_CHILDREN for key, request in requests.items()]
        self.rules = discover([request.attributes for request in requests.values()], paid)

    def value(self, attributes: frozenset[str]) -> float:
        return sum(rule.precision for rule in self._met(attributes)[:2]) / 2

    def explain(self, lead: Lead) -> list[str]:
        return list(map(str, self._met(self.attributes(lead))[:3])) or ["It meets none of the learned rules."]

    def _met(self, attributes: frozenset[str]) -> list[LinkRule]:
        return [rule for rule in self.rules if attributes.issuperset(rule.conditions)]


def discover(examples: list[frozenset[str]], labels: list[bool]) -> list[LinkRule]:
    """Return rules for the true labels, the most precise first."""
    counts = Counter(
        name for example, label in zip(examples, labels, strict=True) if label for name in sorted(example)
    )
    names = [name for name, count in counts.most_common(MAX_ATTRIBUTES) if count >= _LEAST_SUPPORT]
    if not names:
        return []
    table = np.array([[name in example for name in names] for example in examples])
    paid, uses = np.array(labels), np.zeros(len(labels))
    rules: dict[frozenset[int], LinkRule] = {}
    for _ in range(MAX_RULES):
        # A link that did not pay weighs so much that a rule must do better than the crawl's mean by half.
        bar = min(1.5 * paid.mean(), (1 + paid.mean()) / 2)
        gains = np.where(paid, (1 - bar) / (1 + uses) ** 2, -bar / (1 + uses.mean()) ** 2)
        chosen: list[int] = []
        covered, best = np.ones(len(labels), bool), 0.0
        for _ in range(MAX_CONDITIONS):
            totals = np.einsum("i,ij", gains[covered], table[covered])
            totals[table[covered & paid].sum(axis=0) < _LEAST_SUPPORT] = 0
            if totals.max() <= best + 1e-9:
                break
            chosen.append(int(totals.argmax()))
            covered, best = covered & table[:, chosen[-1]], totals.max()
        if not chosen:
            break
        rule = LinkRule(tuple(names[at] for at in chosen), int((covered & paid).sum()), int(covered.sum()))
        rules[frozenset(chosen)] = rule
        uses += covered & paid
    return sorted(rules.values(), key=lambda rule: -rule.precision)
