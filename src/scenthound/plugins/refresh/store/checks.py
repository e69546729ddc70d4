"""How many pages a refresh checked, could not check, and did not need to."""

from collections import Counter

import msgspec
from sqlalchemy import Connection, exists, func, select

from scenthound.core.pages import unchecked
from scenthound.core.reports.status import Checks
from scenthound.core.storage import schema
from scenthound.core.storage.schema import changes, pages, urls, versions
from scenthound.core.visits import Role
from scenthound.plugins.refresh.tables import last_refresh


def count(db: Connection, began: float, *, unreached: int, stopped_by: str) -> Checks:
    """Count for the refresh that began then. `unreached` pages were due, and it did not get to them."""
    has_failed = exists().where(schema.unchecked.c.page == pages.c.id, schema.unchecked.c.at >= began)
    was_stored = exists().where(versions.c.page == pages.c.id, versions.c.fetched_at < began)
    has_moved = pages.c.id.in_(
        select(changes.c.moved_from).where(changes.c.moved_from.is_not(None), changes.c.at >= began)
    )
    stored = select(func.count()).select_from(pages).join(urls, urls.c.id == pages.c.id)
    stored = stored.where(urls.c.role == Role.PAGE, ~has_failed)
    is_tried = func.coalesce(urls.c.tried_at, 0) >= began
    checked = db.execute(stored.where(is_tried, was_stored, ~has_moved)).scalar_one()
    others = db.execute(stored.where(~is_tried, ~pages.c.is_removed)).scalar_one()
    reasons = unchecked.by_reason(db, schema.unchecked.c.at >= began) + Counter({stopped_by: unreached})
    return Checks(checked, dict(reasons.most_common()), max(others - unreached, 0))


def save(db: Connection, checks: Checks) -> None:
    db.execute(last_refresh.delete())
    db.execute(last_refresh.insert().values(id=1, checks=msgspec.json.encode(checks)))


def latest(db: Connection) -> Checks | None:
    saved = db.scalar(select(last_refresh.c.checks))
    return msgspec.json.decode(saved, type=Checks) if saved else None
