"""The crawl orders, by name."""

from collections.abc import Callable

from scenthound.core.focus.discovery import BreadthFirst, DepthFirst
from scenthound.core.focus.learned import Learned
from scenthound.core.focus.order import Order
from scenthound.errors import ScenthoundError
from scenthound.plugins.lab.orders.importance import (
    Opic,
    PageRank,
    RankMass,
    WeightedPageRank,
    WeightedRankMass,
)
from scenthound.plugins.lab.orders.topical import BestFirst, HardFocus, SharkSearch
from scenthound.plugins.lab.orders.two_stage import TwoStage
from scenthound.settings import Settings

STRATEGIES: dict[str, Callable[[], Order]] = {
    "learned": Learned,
    "breadth-first": BreadthFirst,
    "depth-first": DepthFirst,
    "best-first": BestFirst,
    "best-first-hard": HardFocus,
    "shark-search": SharkSearch,
    "two-stage": TwoStage,
    "opic": Opic,
    "pagerank": PageRank,
    "weighted-pagerank": WeightedPageRank,
    "rankmass": RankMass,
    "weighted-rankmass": WeightedRankMass,
}


def order_for(settings: Settings, *, has_classifier: bool = False) -> Order:
    name = settings.strategy.strip().lower().replace("_", "-")
    if name not in STRATEGIES:
        raise ScenthoundError(
            f"There is no strategy {settings.strategy!r}. Use one of: {', '.join(STRATEGIES)}."
        )
    if name == "learned" and not (settings.has_topic or has_classifier):
        return BreadthFirst()  # every page is wanted, so there is nothing to learn
    return STRATEGIES[name]()
