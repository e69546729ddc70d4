"""What the tests of damage and repair share."""

from sqlalchemy import select

from scenthound.core.storage.schema import CURRENT, pages, versions
from scenthound.core.urls import id_of
from tests.crawling import json_lines


def archive_bytes(collection):
    return {file.name: file.read_bytes() for file in (collection.path / "archive").iterdir()}


def lose_database(collection, leaving=None):
    collection.close()
    for file in collection.path.glob("state.db*"):
        file.unlink()
    if leaving is not None:
        (collection.path / "state.db").write_bytes(leaving)


def corrupt_record(collection, url):
    """Flip one byte in the middle of a page's current record."""
    query = select(*versions.c["file", "start", "length"]).join(pages, CURRENT)
    with collection._folder.database.read() as db:
        file, start, length = db.execute(query.where(pages.c.id == id_of(url))).one()
    data = bytearray((collection.path / "archive" / file).read_bytes())
    data[start + length // 2] ^= 0xFF
    (collection.path / "archive" / file).write_bytes(data)


def rows_of(collection, tmp_path, *columns):
    """The export of all pages, by address, with these columns or all."""
    collection.export(tmp_path / "rows.jsonl", all=True)
    rows = json_lines((tmp_path / "rows.jsonl").read_text("utf-8"))
    return {row["url"]: {name: row[name] for name in columns or row} for row in rows}
