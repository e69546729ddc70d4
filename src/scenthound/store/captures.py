"""Recording what first visits brought."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import msgpack
from sqlalchemy import Connection, select

from scenthound.records import Place
from scenthound.store import duplicates, missing, standing
from scenthound.store.duplicates import Print
from scenthound.store.rows import insert, put
from scenthound.store.schema import archive_files, versions
from scenthound.visits import Role, Sighting, Visit


def record(
    db: Connection, visits: Sequence[Visit], places: Mapping[int, Place], now: float
) -> tuple[dict[int, str], list[Sighting]]:
    """Store the pages among these visits. Returns each one's standing, and the probes they call for."""
    read = [(visit, visit.candidate.lead, visit.content) for visit in visits if visit.content]
    for _, lead, content in read:
        if lead.role is Role.MISSING and content.likeness:
            duplicates.reconsider(db, missing.learn(db, content.likeness))
    found = [(visit, lead, content) for visit, lead, content in read if lead.role is not Role.MISSING]
    probes = missing.probes_for_redirects(visits)
    if not found:
        return {}, probes
    insert(db, versions, [version_row(visit, 1, places[lead.id]) for visit, lead, _ in found])

    alike: dict[int, list[str]] = {}
    for _, lead, content in found:
        if (likeness := missing.likeness_for(lead, content.likeness)) and not content.verdict:
            alike.setdefault(likeness, []).append(lead.url)
    verdicts, more_probes = missing.judge(db, alike)
    for likeness, verdict in verdicts.items():
        duplicates.reconsider(db, missing.mark(db, likeness, verdict))
    rows: dict[int, dict[str, Any]] = {}
    for visit, lead, content in found:
        likeness = missing.likeness_for(lead, content.likeness)
        rows[lead.id] = checked_row(visit) | {
            "id": lead.id,
            "host": visit.candidate.host,
            "version": 1,
            "relevance": content.relevance,
            "is_classified": content.is_classified,
            "verdict": content.verdict or verdicts.get(likeness or 0),
            "duplicate_of": None,
            "is_index": False,
            "is_removed": False,
            "touched_at": now,
            "likeness": likeness,
        }
    prints = [Print.of(lead.id, content) for _, lead, content in found if not rows[lead.id]["verdict"]]
    for page, original in duplicates.sort_out(db, prints).items():
        rows[page]["duplicate_of"] = original
    standing.admit(db, list(rows.values()))
    return {page: standing.standing_of(row) for page, row in rows.items()}, probes + more_probes


def checked_row(visit: Visit) -> dict[str, object]:
    assert visit.stamp
    return {
        "checked_at": visit.stamp.at,
        "etag": visit.stamp.etag,
        "last_modified": visit.stamp.last_modified,
        "is_signed_in": visit.is_signed_in,
    }


def version_row(visit: Visit, number: int, place: Place) -> dict[str, object]:
    page, content = visit.candidate.lead.id, visit.content
    assert content and visit.stamp
    return {
        "page": page,
        "number": number,
        "fetched_at": visit.stamp.at,
        "file": place.file,
        "start": place.offset,
        "length": place.length,
        "payload_digest": visit.packs[0].payload_digest,
        "media": content.media,
        "title": content.title,
        "language": content.language,
        "published": content.published,
        "content_hash": content.content_hash,
        "canonical": content.canonical,
        "marks": Print.of(page, content).marks,
        "sketch": content.sketch,
        "terms": content.terms,
        "targets": content.targets,
        "entries": msgpack.encode(content.entries) if content.entries else None,
        "packed_text": content.packed_text,
    }


def note_length(db: Connection, file: str, length: int) -> None:
    put(db, archive_files, [{"name": file, "length": length}])


def archive_lengths(db: Connection) -> dict[str, int]:
    """How much of each archive file is committed."""
    return dict(db.execute(select(archive_files).order_by(archive_files.c.name)).all())
