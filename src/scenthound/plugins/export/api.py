"""The rows of each export."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from itertools import chain
from pathlib import Path

from sqlalchemy import ColumnElement, select
from xxhash import xxh3_128_hexdigest

from scenthound.core import content_encoding, extract
from scenthound.core.engine import damage, reextraction
from scenthound.core.extract.selectors import selectors_for
from scenthound.core.files.atomic import atomic
from scenthound.core.files.rows import write_rows
from scenthound.core.folder import Folder
from scenthound.core.pages import captures, page_states, stored
from scenthound.core.pages.standing import IS_SOUND, IS_WANTED, ON, standing_of
from scenthound.core.storage import schema
from scenthound.core.values import Media, Page, WarcOffset
from scenthound.core.visits import CUT_BY_LIMIT, Rule, State
from scenthound.errors import ScenthoundError
from scenthound.plugins.export.formats import Format
from scenthound.plugins.export.markdown import LISTING, write_markdown_folder
from scenthound.plugins.export.warc import write_wacz, write_warc
from scenthound.plugins.forget import api as forgetting
from scenthound.plugins.refresh.history import timestamp_of

PAGE_COLUMNS = tuple(field.name for field in fields(Page))
CHUNK_COLUMNS = ("id", "page_id", "url", "title", "headings", "text", "language", "relevance", "content_hash")
SKIPPED_COLUMNS = ("url", "reason", "detail", "found_on")
_CHUNK = 2000
_MARKED_UP = (Media.HTML, Media.OFFICE, Media.EPUB)

Row = dict[str, object]


def export(
    folder: Folder, path: Path | str, format: Format, *, all: bool, since: datetime | str | None = None
) -> int:
    """Write an export, and return how many rows, files or pages it holds."""
    reextraction.catch_up(folder)
    which = IS_SOUND if all else IS_WANTED
    if since is not None:
        return _export_since(folder, path, format, timestamp_of(since), all=all)
    _check_something_is_stored(folder, path, format)
    match format:
        case Format.JSONL:
            return write_rows(page_rows(folder, which), path, format)
        case Format.CSV:
            return write_rows(
                (row_of(page) for page, _ in stored.stream(folder.database, which)),
                path,
                format,
                PAGE_COLUMNS,
            )
        case Format.CHUNKS:
            rows = (chunk for row in page_rows(folder, which) for chunk in chunk_rows(row))
            return write_rows(rows, path, format, CHUNK_COLUMNS)
        case Format.MARKDOWN:
            return write_markdown_folder(page_rows(folder, which), path)
        case Format.SKIPPED:
            return write_rows(_skipped_rows(folder), path, format, SKIPPED_COLUMNS)
        case Format.GRAPHML | Format.LINKS | Format.RANKS:
            from scenthound.plugins.lab.ranking import export_graph

            return export_graph(folder, path, format, all=all)
        case _:
            return _archive(folder, path, format, which)


def _check_something_is_stored(folder: Folder, path: Path | str, format: Format) -> None:
    """Refuse to replace an earlier export from a collection that has never stored a response."""
    earlier = Path(path).expanduser() / (LISTING if format is Format.MARKDOWN else "")
    if format is Format.SKIPPED or not (earlier.is_file() and earlier.stat().st_size):
        return
    with folder.database.read() as db:
        if not captures.archive_lengths(db):
            raise ScenthoundError(
                f"{folder.path} holds no pages, so its export would replace {path} with nothing. "
                "Crawl first, or choose another name."
            )


def row_of(page: Page) -> Row:
    return {name: getattr(page, name) for name in PAGE_COLUMNS}


def page_rows(folder: Folder, which: ColumnElement[bool]) -> Iterator[Row]:
    for page, place in stored.stream(folder.database, which):
        yield row_of(page) | {"markdown": markdown_of(folder, page, place)}


def markdown_of(folder: Folder, page: Page, place: WarcOffset) -> str:
    """Made from the archive, so that the crawl pays nothing for it."""
    if page.media not in _MARKED_UP or not (response := damage.response_at(folder, place, page.url)):
        return page.text
    body = content_encoding.decode(response.body, response.header("content-encoding"), 2**30)
    selectors = selectors_for(folder.settings(), page.url)
    return extract.markdown(response, body, selectors, page.text) if isinstance(body, bytes) else page.text


def chunk_rows(page: Row) -> Iterator[Row]:
    for chunk in extract.chunks(str(page["markdown"])):
        own = {
            "id": f"{page['id']}-{chunk.key}",
            "page_id": page["id"],
            "headings": list(chunk.headings),
            "text": chunk.text,
            "content_hash": xxh3_128_hexdigest(chunk.text.encode()),
        }
        yield {name: own.get(name, page.get(name)) for name in CHUNK_COLUMNS}


def _export_since(folder: Folder, path: Path | str, format: Format, since: float, *, all: bool) -> int:
    """Each row's `op` says whether to add, replace or delete the row with its id."""
    columns = {Format.JSONL: (), Format.CSV: ("op", *PAGE_COLUMNS), Format.CHUNKS: ("op", *CHUNK_COLUMNS)}
    if format not in columns:
        raise ScenthoundError(
            f"--since gives rows or chunks, not {format}. End the name in .jsonl, .csv or .chunks.jsonl."
        )
    steps = _chunk_steps if format is Format.CHUNKS else _page_steps
    rows = (
        row for story in page_states.since(folder.database, since, all=all) for row in steps(folder, story)
    )
    return write_rows(rows, path, format, columns[format])


def _page_steps(folder: Folder, story: page_states.PageStates) -> Iterator[Row]:
    if story.now:
        op = "replace" if story.was_in else "add"
        yield {"op": op} | row_of(story.now.page) | {"markdown": markdown_of(folder, *story.now)}
    else:
        yield {"op": "delete", "id": story.id, "url": story.url}


def _chunk_steps(folder: Folder, story: page_states.PageStates) -> Iterator[Row]:
    """A chunk is left out only if it has been the same in every state since then."""

    def chunks_of(state: page_states.State | None) -> dict[object, Row]:
        if state is None:
            return {}
        return {
            row["id"]: row
            for row in chunk_rows(row_of(state.page) | {"markdown": markdown_of(folder, *state)})
        }

    deletion: Row = {"op": "delete", "page_id": story.id, "url": story.url}
    if story.url is None:  # it was erased, and the ids of its chunks with it
        yield deletion
        return
    present, earlier = chunks_of(story.now), map(chunks_of, story.earlier())
    if story.is_reextracted or any(state and _has_lost_markup(folder, state) for state in story.earlier()):
        yield deletion  # the ids of the chunks that were exported cannot be worked out any more
        yield from ({"op": "add"} | row for row in present.values())
        return
    at_first = next(earlier)
    stale, gone = set[object](), dict[object, None]()
    for chunks in chain([at_first], earlier):
        stale.update(key for key, row in present.items() if chunks.get(key) != row)
        gone.update(dict.fromkeys(key for key in chunks if key not in present))
    yield from (deletion | {"id": key} for key in gone)
    for key, row in present.items():
        if key in stale:
            yield {"op": "replace" if key in at_first else "add"} | row


def _has_lost_markup(folder: Folder, state: page_states.State) -> bool:
    page, place = state
    return page.media in _MARKED_UP and bool(place.length) and not damage.response_at(folder, place, page.url)


def _skipped_rows(folder: Folder) -> Iterator[Row]:
    """Every URL that was met and is not in the default export, but for those that still wait."""
    urls, parents, originals = schema.urls, schema.urls.alias(), schema.urls.alias()
    query = (
        select(
            *urls.c["id", "url", "state", "reason", "detail"],
            *schema.pages.c["relevance", "verdict", "duplicate_of", "is_index", "is_removed"],
        )
        .add_columns(parents.c.url.label("found_on"), originals.c.url.label("original"))
        .select_from(urls)
        .outerjoin(schema.pages, schema.pages.c.id == urls.c.id)
        .outerjoin(parents, parents.c.id == urls.c.parent)
        .outerjoin(originals, originals.c.id == schema.pages.c.duplicate_of)
        .where(urls.c.state != State.WAITING, urls.c.reason != Rule.FORGOTTEN)
    )
    for row in folder.database.scan(query, urls.c.id, _CHUNK):
        reason = (row.reason or row.state) if row.relevance is None else standing_of(row._mapping)
        if reason != ON or row.detail == CUT_BY_LIMIT:
            yield {
                "url": row.url,
                "reason": reason,
                "detail": row.original or row.detail,
                "found_on": row.found_on,
            }


def _archive(folder: Folder, path: Path | str, format: Format, which: ColumnElement[bool]) -> int:
    """The archive is exported whole: `which` only chooses what a WACZ lists."""
    if forgetting.is_pending(folder):
        raise ScenthoundError(
            "The archive still holds pages that were forgotten. Stop any running crawl, and export again."
        )
    with folder.database.read() as db:
        lengths, count = captures.archive_lengths(db), stored.count(db)
    with atomic(path) as out:
        if format is Format.WACZ:
            listed = (page for page, _ in stored.stream(folder.database, which))
            write_wacz(
                folder.archive, lengths, listed, out, folder.settings().topic or folder.path.resolve().name
            )
        elif str(path).lower().endswith(".warc"):
            with tempfile.TemporaryFile() as packed:
                write_warc(folder.archive, lengths, packed)
                packed.seek(0)
                shutil.copyfileobj(gzip.GzipFile(fileobj=packed), out)
        else:
            write_warc(folder.archive, lengths, out)
    return count
