"""Makes the default crawl order request last the URL patterns that have brought no content."""

from collections.abc import Sequence

from scenthound.core.focus.order import Order
from scenthound.core.frontier.patterns import Tier, UrlPatterns
from scenthound.core.visits import Lead, Lesson, Source

_TIER_GAP = 10_000.0  # more than any order's scores differ by, and less than a seed's score


def tier_in(score: float) -> Tier:
    """Return the tier that a stored score was given."""
    return Tier(min(max(round(-score / _TIER_GAP), min(Tier)), max(Tier)))


class JunkLast(Order):
    """Wraps an order, and moves its scores apart by the tier of each URL."""

    def __init__(self, order: Order) -> None:
        self._order, self.patterns = order, UrlPatterns()
        self.reads_links, self.reads_graph, self.explores = (
            order.reads_links,
            order.reads_graph,
            order.explores,
        )

    def learn(self, lesson: Lesson) -> None:
        self._order.learn(lesson)
        self.revision, self.is_satisfied = self._order.revision, self._order.is_satisfied

    def forget(self) -> bool:
        return self._order.forget()

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        scored = zip(leads, self._order.scores(leads), strict=True)
        return [score - _TIER_GAP * self._tier(lead) for lead, score in scored]

    def _tier(self, lead: Lead) -> Tier:
        tier = self.patterns.tier(lead)
        if not (tier and self.reads_links):  # most URLs are content
            return tier
        # An order that reads links knows better which index pages, and which guessed sitemaps, are worth it.
        is_left_to_order = tier is Tier.LINKS or (tier is Tier.SITEMAP and lead.source is Source.PROBE)
        return Tier.CONTENT if is_left_to_order else tier
