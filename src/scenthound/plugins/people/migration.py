"""Upgrades what format 0001 kept of removed people."""

import msgspec
from sqlalchemy import Connection, text

from scenthound.core.suppression import Suppressions
from scenthound.plugins.people.facts import Reading
from scenthound.plugins.people.recognition import keys_for


def remember_removed(db: Connection) -> None:
    """Add the keys by which removed people are recognised, before their pages are erased."""
    listed = Suppressions(db.scalars(text("SELECT entry FROM forgotten")))
    rows = db.execute(
        text("SELECT url, reading FROM readings JOIN urls ON id = page WHERE reading IS NOT NULL")
    )
    readings = [msgspec.json.decode(packed, type=Reading) for url, packed in rows if listed.covers(url)]
    entries = listed.plus(key for each in readings for key in keys_for(each)).entries - listed.entries
    for entry in entries:
        db.execute(text("INSERT INTO forgotten (entry, is_erased) VALUES (:entry, false)"), {"entry": entry})
