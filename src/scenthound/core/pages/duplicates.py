"""Find exact and near duplicates among the stored pages.

Each original is indexed by its content hash, the LSH bands of its MinHash and its canonical address. A new
page looks up its own keys, so its cost does not grow with the collection. A duplicate always points at an
original, never at another duplicate.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from scenthound.core.extract.fingerprint import NEAR_DUPLICATE, similarity
from scenthound.core.pages import standing
from scenthound.core.pages.stored import text_of
from scenthound.core.storage.rows import put, rows_in
from scenthound.core.storage.schema import CURRENT, marks, pages, urls, versions
from scenthound.core.urls import page_number_in
from scenthound.core.visits import Content

# Sites name their home page, or a thread's first page, as canonical for other pages. So a page is a copy
# by its canonical link only if it adds no more than this to the text, such as "Redirected from ...".
_MAX_ADDED_WORDS, _MAX_ADDED_SHARE = 12, 0.1


class Signature(NamedTuple):
    id: int
    content_hash: str
    canonical: int
    sketch: bytes
    marks: bytes

    @classmethod
    def of(cls, page: int, content: Content) -> "Signature":
        keys = array("q", [int(content.content_hash[:15], 16), content.canonical, *content.bands])
        return cls(page, content.content_hash, content.canonical, content.sketch, keys.tobytes())

    @property
    def keys(self) -> Sequence[int]:
        return array("q", self.marks)


def are_copies(page: Signature, other: Signature, read: Callable[[Signature], tuple[str, str]]) -> bool:
    """`read` gives a page's URL and text, which are needed only to test a canonical link."""
    if page.content_hash == other.content_hash:
        return True
    is_near = similarity(page.sketch, other.sketch) >= NEAR_DUPLICATE
    if page.canonical != other.canonical:
        return is_near
    copy, original = (other, page) if page.id == page.canonical else (page, other)
    (url, text), (original_url, original_text) = read(copy), read(original)
    added = _shingles(text) - _shingles(original_text)
    if page_number_in(url) != page_number_in(original_url):
        return not added
    return is_near or len(added) <= max(_MAX_ADDED_WORDS, _MAX_ADDED_SHARE * len(text.split()))


def _text(db: Connection, page: Signature) -> tuple[str, str]:
    """A page's address and text."""
    query = select(urls.c.url, versions.c.packed_text).join(versions, versions.c.page == urls.c.id)
    query = query.where(urls.c.id == page.id, versions.c.content_hash == page.content_hash).limit(1)
    url, packed = db.execute(query).first() or ("", b"")
    return url, text_of(packed) if packed else ""


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = text.split()
    return {tuple(words[at : at + 3]) for at in range(max(len(words) - 2, 1))}


_SIGNATURES = select(pages.c.id, *(versions.c[name] for name in Signature._fields[1:])).join(
    versions, CURRENT
)
_MARKED = (
    _SIGNATURES.add_columns(marks.c.key).join(marks, marks.c.page == pages.c.id).where(standing.IS_ORIGINAL)
)
_COPIES = select(pages.c.id, pages.c.duplicate_of)


def deduplicate(db: Connection, prints: Sequence[Signature]) -> dict[int, int | None]:
    """Return the original of each page, or None if it is one. Stored pages may give way to it."""
    found = rows_in(db, _MARKED, marks.c.key, {key for each in prints for key in each.keys})
    marked = {row.key: Signature._make(row[:-1]) for row in found}
    read = partial(_text, db)
    originals: dict[int, int | None] = {}
    deposed: dict[int, int] = {}
    for page in prints:
        rivals = dict.fromkeys(
            marked[key] for key in page.keys if key in marked and marked[key].id not in deposed
        )
        rival = next(
            (rival for rival in rivals if rival.id != page.id and are_copies(page, rival, read)), None
        )
        if rival and rival.canonical == page.id == page.canonical:
            deposed[rival.id], rival = page.id, None
        originals[page.id] = rival and rival.id
        if rival is None:
            marked.update((key, page) for key in page.keys if key not in marked or marked[key].id in deposed)
    put(db, marks, [{"key": key, "page": page.id} for key, page in marked.items() if page.id in originals])
    _depose(db, deposed)
    return {
        page: deposed.get(page if original is None else original, original)
        for page, original in originals.items()
    }


def _depose(db: Connection, heirs: Mapping[int, int]) -> None:
    copies = rows_in(db, _COPIES, pages.c.duplicate_of, heirs)
    moves = {**heirs, **{copy: heirs[original] for copy, original in copies}}
    standing.amend(db, {page: {"duplicate_of": heir} for page, heir in moves.items()})


def reconsider(db: Connection, changed: Iterable[int]) -> None:
    """Deduplicate again the pages that have changed or gone, and then those that were their copies."""
    ids = list(changed)
    if not ids:
        return
    stale = rows_in(db, select(versions.c.page, versions.c.marks), versions.c.page, ids)
    its_own = (marks.c.key == bindparam("mark")) & (marks.c.page == bindparam("id"))
    db.execute(
        marks.delete().where(its_own),
        [{"mark": key, "id": page} for page, keys in stale for key in array("q", keys)],
    )
    ids += [copy for (copy,) in rows_in(db, select(pages.c.id), pages.c.duplicate_of, ids)]
    prints = {
        row.id: Signature._make(row)
        for row in rows_in(db, _SIGNATURES.where(standing.IS_SOUND), pages.c.id, ids)
    }
    originals = deduplicate(db, [prints[page] for page in dict.fromkeys(ids) if page in prints])
    standing.amend(db, {page: {"duplicate_of": originals.get(page)} for page in ids})
