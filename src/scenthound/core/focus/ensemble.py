"""The models of all subjects for one language, and the labels' corrections to what they say together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scenthound.core.focus.features import Pages
from scenthound.core.focus.labels import Correction, Labelled
from scenthound.core.focus.linear import Linear, StoredLinear, sigmoid
from scenthound.core.focus.query import Query
from scenthound.core.focus.subject_model import SubjectModel, rewards_of
from scenthound.core.focus.terms import Floats


class StoredEnsemble(NamedTuple):
    models: list[tuple[StoredLinear, StoredLinear, StoredLinear, StoredLinear]]
    corrections: list[tuple[StoredLinear, dict[int, float]]]


class Opinions(NamedTuple):
    """A value for each page."""

    rewards: Floats
    relevances: Floats


@dataclass(frozen=True)
class Ensemble:
    queries: Sequence[Query]
    models: Sequence[SubjectModel]
    corrections: Sequence[Correction] = ()  # one for each field of `Opinions`, once there are labels

    @classmethod
    def untrained(cls, queries: Sequence[Query]) -> "Ensemble":
        return cls(queries, [SubjectModel.untrained(query) for query in queries])

    @classmethod
    def trained(cls, queries: Sequence[Query], pages: Pages, labels: Mapping[bytes, bool]) -> "Ensemble":
        """With labels the models are trained twice, the second time on the corrected rewards."""
        labelled, examples = _labelled(labels), _examples_by_subject(queries, labels)

        def train(shifts: Floats | float) -> "Ensemble":
            models = [
                SubjectModel.trained(query, pages, own, shifts)
                for query, own in zip(queries, examples, strict=True)
            ]
            plain = cls(queries, models)
            opinions = plain.opinions(labelled.pages) if labels else ()
            return replace(plain, corrections=[Correction.fitted(labelled, each, pages) for each in opinions])

        first = train(0.0)
        return train(first.corrections[0](pages)) if labels and pages.size else first

    def opinions(self, pages: Pages) -> Opinions:
        """A page is as good as it is for the subject that it fits best."""
        rewards, relevances = (each.max(axis=0) for each in self.by_subject(pages))
        if not self.corrections:
            return Opinions(rewards, relevances)
        for_reward, for_relevance = (correction(pages) for correction in self.corrections)
        return Opinions((rewards + for_reward).clip(0, 1), (relevances + for_relevance).clip(0, 1))

    def by_subject(self, pages: Pages) -> Opinions:
        """Return the uncorrected opinions, with a row for each subject."""
        pairs = [(model, query.priors(pages)) for model, query in zip(self.models, self.queries, strict=True)]
        return Opinions(
            rewards_of(np.array([model.reward(pages, priors) for model, priors in pairs])),
            sigmoid(np.array([model.relevance(pages, priors) for model, priors in pairs])),
        )

    def emphasis(self) -> Floats:
        """Return each term's weight for the subject that it favours most, with the labels' correction."""
        weights: Floats = np.maximum.reduce([model.relevance.emphasis for model in self.models])
        return weights + 4 * self.corrections[1].linear.terms if self.corrections else weights  # to log odds

    def stored(self) -> StoredEnsemble:
        return StoredEnsemble(
            [
                (
                    Linear(each.given).stored(),
                    each.learned.stored(),
                    each.reward.stored(),
                    each.relevance.stored(),
                )
                for each in self.models
            ],
            [(each.linear.stored(), each.groups) for each in self.corrections],
        )

    @classmethod
    def of_stored(cls, queries: Sequence[Query], stored: StoredEnsemble) -> "Ensemble":
        parts = (map(Linear.of_stored, each) for each in stored.models)
        return cls(
            queries,
            [SubjectModel(given.keywords, *rest) for given, *rest in parts],
            [Correction(Linear.of_stored(linear), groups) for linear, groups in stored.corrections],
        )


def _labelled(labels: Mapping[bytes, bool]) -> Labelled:
    return Labelled(Pages.unpack(list(labels)), np.array(list(labels.values()), float))


def _examples_by_subject(queries: Sequence[Query], labels: Mapping[bytes, bool]) -> list[Labelled]:
    """A wanted page is an example of the subject that it fits best. An unwanted one counts against all."""
    if len(queries) == 1 or not labels:
        return [_labelled(labels)] * len(queries)
    pages = _labelled(labels).pages
    homes = np.argmax(
        [SubjectModel.untrained(query).reward(pages, query.priors(pages)) for query in queries], axis=0
    )
    placed = list(zip(labels.items(), homes, strict=True))
    return [
        _labelled({page: is_wanted for (page, is_wanted), home in placed if home == at or not is_wanted})
        for at in range(len(queries))
    ]
