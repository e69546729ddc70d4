"""The published crawl orders."""

from collections.abc import Callable

from scenthound.core.focus.order import Order
from scenthound.plugins.lab.orders.far_sighted import ContextGraph, Reinforcement
from scenthound.plugins.lab.orders.importance import (
    Opic,
    PageRank,
    RankMass,
    WeightedPageRank,
    WeightedRankMass,
)
from scenthound.plugins.lab.orders.rules import Relational
from scenthound.plugins.lab.orders.topical import BestFirst, HardFocus, SharkSearch
from scenthound.plugins.lab.orders.two_stage import TwoStage

ORDERS: dict[str, Callable[[], Order]] = {
    "best-first": BestFirst,
    "best-first-hard": HardFocus,
    "shark-search": SharkSearch,
    "two-stage": TwoStage,
    "context-graph": ContextGraph,
    "reinforcement": Reinforcement,
    "rules": Relational,
    "opic": Opic,
    "pagerank": PageRank,
    "weighted-pagerank": WeightedPageRank,
    "rankmass": RankMass,
    "weighted-rankmass": WeightedRankMass,
}
