"""Orders that look only at how a URL was reached. Of URLs at one depth, the first seen goes first."""

from collections.abc import Sequence

from scenthound.core.focus.order import Order
from scenthound.core.visits import Lead


class BreadthFirst(Order):
    reads_links = False

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        return [-lead.depth for lead in leads]


class DepthFirst(Order):
    """The deepest URL is a link of the latest page that had a new one, so this is a stack."""

    def scores(self, leads: Sequence[Lead]) -> list[float]:
        return [lead.depth for lead in leads]
