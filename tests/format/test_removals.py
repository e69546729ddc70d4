"""Format 0001 only hid a removed person. Opening such a collection erases them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from scenthound import Collection
from tests.traces import files_with


def test_a_person_who_was_removed_in_format_0001_is_erased(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("0001.zip"), tmp_path)
    folder = tmp_path / "collection"
    with closing(sqlite3.connect(folder / "state.db")) as db, db:
        page, url = db.execute("SELECT id, url FROM identities").fetchone()
        db.execute("INSERT INTO withheld VALUES (?, ?)", (page, url))
        for table, column in (("versions", "page"), ("changes", "page"), ("pages", "id")):
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", (page,))
    assert files_with(folder, "ada@example.org")

    with Collection(folder) as opened:
        assert files_with(folder, "ada@example.org") == files_with(folder, url) == []
        assert opened.explain(url).verdict == "removed on request"
        assert opened.search("colony").total == 1
