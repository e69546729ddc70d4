"""Running totals, so that a report never counts a large table."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache

from sqlalchemy import Connection, Insert, select

from scenthound.core.storage.rows import upsert_for
from scenthound.core.storage.schema import counters

Tally = Counter[tuple[str, str]]  # by a URL's state and reason, or by "pages" and a page's standing

_TOTALS = select(counters).where(counters.c.value != 0)


def add(db: Connection, changes: Mapping[tuple[str, str], int]) -> None:
    if rows := [
        {"name": name, "reason": reason, "value": by} for (name, reason), by in changes.items() if by
    ]:
        db.execute(_adding(db.dialect.name), rows)


@cache
def _adding(dialect: str) -> Insert:
    statement = upsert_for(dialect, counters)
    total = {"value": counters.c.value + statement.excluded.value}
    return statement.on_conflict_do_update(index_elements=counters.primary_key, set_=total)


def read(db: Connection) -> dict[str, Counter[str]]:
    """Return the totals by name, then by reason."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, reason, value in db.execute(_TOTALS):
        totals[name][reason] = value
    return totals
