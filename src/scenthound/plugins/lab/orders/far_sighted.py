"""Orders that value a link by what lies behind its target, and not by the target alone."""

from collections import defaultdict

from scenthound.core.visits import Lead
from scenthound.plugins.lab.orders.link_history import HistoryOrder, NaiveBayes, PastRequest


class ContextGraph(HistoryOrder):
    """A link is assigned to a layer: how many links lie between its target and a relevant page.

    Diligenti and others, "Focused crawling using context graphs", 2000. The priority is the inverse of the
    level, as in Seyfi and Patel's Treasure-Crawler, averaged over the classifier's opinion.
    """

    LAYERS = 4  # the relevant pages, and three layers before them

    def fit(self, requests: dict[int, PastRequest]) -> None:
        layers = layers_of(requests, self.LAYERS)
        self._model = NaiveBayes(
            ((request.attributes, layers.get(key, self.LAYERS)) for key, request in requests.items()),
            [*(1 / (layer + 1) for layer in range(self.LAYERS)), 0],
        )

    def value(self, attributes: frozenset[str]) -> float:
        return self._model(attributes)

    def explain(self, lead: Lead) -> list[str]:
        return [
            f"Links like it have a mean priority of {self.value(self.attributes(lead)):.2f} by their layers."
        ]


class Reinforcement(HistoryOrder):
    """A link's Q value is the discounted sum of the rewards that following it leads to.

    Rennie and McCallum, "Using reinforcement learning to spider the web efficiently", 1999. As there, the
    values are put in bins, and a naive Bayes classifier maps a link to the bins' weighted mean.
    """

    DISCOUNT = 0.5
    BIN_EDGES = (0.0, 0.3, 0.9, 1.4)  # a value lies in the bin of the last edge that it exceeds, or in bin 0

    def fit(self, requests: dict[int, PastRequest]) -> None:
        values = q_values(requests, self.DISCOUNT)
        bins = {key: sum(value > edge for edge in self.BIN_EDGES) for key, value in values.items()}
        members = [[values[key] for key in bins if bins[key] == at] for at in range(len(self.BIN_EDGES) + 1)]
        self._model = NaiveBayes(
            ((request.attributes, bins[key]) for key, request in requests.items()),
            [sum(each) / max(len(each), 1) for each in members],
        )

    def value(self, attributes: frozenset[str]) -> float:
        return self._model(attributes)

    def explain(self, lead: Lead) -> list[str]:
        return [f"Links like it have a discounted future reward of {self.value(self.attributes(lead)):.2f}."]


def layers_of(requests: dict[int, PastRequest], count: int) -> dict[int, int]:
    """Return each page's distance to a relevant one, if that is less than `count`.

    Only links to pages that were requested later count. A link back to a site's home page leads nowhere new.
    """
    layers: dict[int, int] = {}
    for key, request in reversed(requests.items()):
        onward = min((layers[target] + 1 for target in request.targets if target in layers), default=count)
        if (layer := 0 if request.is_relevant else onward) < count:
            layers[key] = layer
    return layers


def q_values(requests: dict[int, PastRequest], discount: float) -> dict[int, float]:
    """Return each request's reward plus its children's values, the best first and each one step later."""
    values: dict[int, float] = {}
    children: dict[int | None, list[float]] = defaultdict(list)
    for key, request in reversed(requests.items()):
        ranked = enumerate(sorted(children.pop(key, []), reverse=True), 1)
        values[key] = request.is_relevant + sum(discount**step * value for step, value in ranked)
        children[request.lead.parent].append(values[key])
    return values
