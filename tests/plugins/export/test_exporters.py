import gzip
import io
import json
import zipfile

import pytest
from cdxj_indexer.main import write_cdx_index

from scenthound import ScenthoundError
from tests.crawling import page

PLUGIN = """
from scenthound import Exporter, hookimpl

def write(export):
    return export.write_rows({"title": page.title} for page in export.pages())

@hookimpl
def register_exporters():
    return [Exporter("titles", [".titles.csv"], write)]
"""


def test_a_plugin_adds_a_format_and_its_longer_ending_wins(serve, collect, tmp_path, monkeypatch):
    (tmp_path / "title_exporter.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    birds = collect(serve({"/": "<title>Terns</title>They dive."}).url(), plugins=["title_exporter"])
    birds.crawl()
    out = tmp_path / "birds.titles.csv"
    assert birds.export(out) == 1
    assert out.read_text("utf-8-sig").split() == ["title", "Terns"]
    with pytest.raises(ScenthoundError, match="--since gives rows or chunks, not titles"):
        birds.export(out, since="1d")


def test_the_wacz_index_is_the_one_that_cdxj_indexer_makes(serve, collect, tmp_path):
    targets = ["/A/b.html", "/find?q=Tern&a=1", "/a%20b", "/caf%C3%A9", "/find?b=2&b=1&flag"]
    site = serve({"/": page("home", *targets)} | {target: page(target) for target in targets})
    birds = collect(site.url())
    birds.crawl()
    birds.export(tmp_path / "birds.wacz")
    with zipfile.ZipFile(tmp_path / "birds.wacz") as package:
        ours = gzip.decompress(package.read("indexes/index.cdx.gz")).decode()
        options = {"sort": True, "records": "response,revisit"}  # the wacz package changes the default
        write_cdx_index(theirs := io.StringIO(), [package.extract("archive/data.warc.gz", tmp_path)], options)

    def entries(index):
        return [
            (key, at, json.loads(facts))
            for key, at, facts in (line.split(" ", 2) for line in index.splitlines())
        ]

    assert len(entries(ours)) > len(targets)
    assert entries(ours) == entries(theirs.getvalue())
