"""What requests have brought, by any key."""

import math
from collections.abc import Collection, Hashable, Iterable

MAX_TALLIES = 40_000


class Tallies(dict[Hashable, tuple[int, float]]):
    """A count and a sum of gains for each key. The keys that were added to longest ago are dropped."""

    def add(self, key: Hashable, gain: float) -> None:
        count, gains = self.pop(key, (0, 0.0))
        self[key] = (count + 1, gains + gain)
        if len(self) > MAX_TALLIES:
            for old in list(self)[: MAX_TALLIES // 2]:
                del self[old]

    def mean(self, key: Hashable, prior: float, strength: float = 2) -> float:
        """Return the gain to expect, with the prior counting as a few requests."""
        count, gains = self.get(key, (0, 0.0))
        return (gains + strength * prior) / (count + strength)

    def count(self, key: Hashable) -> int:
        return self.get(key, (0, 0.0))[0]

    def nested_mean(self, keys: Iterable[Hashable], prior: float) -> float:
        """Return the gain to expect in the last of ever smaller groups, each being the prior of the next."""
        for key in keys:
            if tally := self.get(key):
                prior = (tally[1] + 2 * prior) / (tally[0] + 2)
        return prior

    def lift(self, keys: Collection[Hashable], prior: float) -> float:
        """Return how much more than the prior to expect of something that has all these keys."""
        known = filter(None, map(self.get, keys))
        return sum([(gains - prior * count) / (count + 5) for count, gains in known]) / math.sqrt(
            len(keys) or 1
        )
