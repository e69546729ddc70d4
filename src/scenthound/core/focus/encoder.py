"""Embeddings of pages, link names and subjects, all in one space.

The word table reads English. A sentence model (`--embed`) adds dimensions of its own, and for other
languages it is all there is.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scenthound.core.focus import sentence_model, word_table
from scenthound.core.focus.terms import Floats
from scenthound.core.focus.word_table import unit_rows

MAX_EMBEDDED_CHARS = 3000  # of a page's main text
MAX_NEW_NAMES = 500  # that a sentence model embeds for one page, at about a millisecond each
MAX_CACHED_NAMES = 10_000
_LEAD_CHARS, _LEAD_WEIGHT = 400, 0.25  # the opening words count again


class Encoder:
    def __init__(self, *, has_table: bool, model: str | None) -> None:
        self._table = word_table.load() if has_table else None
        self._model = sentence_model.load(model) if model else None
        self._names: dict[str, Floats] = {}

    def texts(self, texts: Sequence[str]) -> Floats:
        parts = [part.embed(texts) for part in (self._table, self._model) if part]
        return unit_rows(np.hstack(parts))

    def page(self, title: str, text: str) -> Floats:
        text, parts = text[:MAX_EMBEDDED_CHARS] or title, []
        if self._table:
            body, lead = self._table.embed([text, text[:_LEAD_CHARS]])
            parts.append(unit_rows(body + _LEAD_WEIGHT * lead))
        if self._model:
            parts.append(self._model.embed([text])[0])
        return unit_rows(np.hstack(parts))

    def names(self, names: Sequence[str]) -> Floats:
        """Like `texts`, but cached, since a site repeats the names of its links."""
        if len(self._names) > MAX_CACHED_NAMES:
            self._names.clear()
        new = [name for name in dict.fromkeys(names) if name not in self._names]
        if new := sorted(new[:MAX_NEW_NAMES], key=len) if self._model else new:  # less padding
            self._names.update(zip(new, self.texts(new), strict=True))
        nothing = np.zeros_like(self._names[names[0]])
        return np.array([self._names.get(name, nothing) for name in names])


@lru_cache(maxsize=2)
def encoder_for(*, has_table: bool, model: str | None) -> Encoder | None:
    return Encoder(has_table=has_table, model=model) if has_table or model else None
