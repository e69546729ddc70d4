"""A collection of each format, as the release of its day wrote it, which every later release must open."""

import shutil
from pathlib import Path

import pytest

from scenthound import Collection
from scenthound.core.storage import schema
from tests.crawling import json_lines, page
from tests.refreshing import changes_of

SAMPLES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(params=SAMPLES, ids=lambda file: file.stem)
def sample(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    with Collection(tmp_path / "collection") as collection:
        yield collection


def assert_exports_as_it_did(sample, tmp_path):
    """A later release may add fields."""
    sample.export(tmp_path / "now.jsonl", all=True)
    then, now = (json_lines((tmp_path / name).read_text("utf-8")) for name in ("export.jsonl", "now.jsonl"))
    assert len(then) >= 6
    assert [{name: new[name] for name in old} for old, new in zip(then, now, strict=True)] == then


def test_the_present_format_has_a_sample():
    assert SAMPLES[-1].stem == schema.REVISION


def test_all_that_it_holds_can_be_read(sample, tmp_path):
    terns = f"{sample.settings.seeds[0]}terns"

    assert_exports_as_it_did(sample, tmp_path)
    assert sample.export(tmp_path / "all.warc.gz", all=True) >= 6
    assert [hit.url for hit in sample.search("colony")] == [terns]
    assert changes_of(sample, all=True) == [("/gone", "removed"), ("/terns", "changed")]
    assert changes_of(sample) == [("/terns", "changed")]
    assert sample.explain(terns.replace("terns", "gone")).relevance < 0.5
    (edit,) = sample.history.diff(terns).text
    assert [piece.text for piece in edit.pieces if piece.mark != "same"] == ["40", "50"]
    assert [match.url for match in sample.alerts.matches(1).matches] == [terns]
    assert [label.url for label in sample.teaching.labels()] == [terns]
    assert sample.explain(terns).verdict == "on topic"
    (form,) = sample.forms.list().forms
    assert form.records == 3 and sample.forms.show(form.key)
    (ada,) = sample.people.search(tied_to="IN")
    assert (ada.name, ada.email) == ("Ada Moss", "ada@example.org")


def test_it_can_be_crawled_further(sample, serve):
    site, before = serve({"/": page("later", says="puffin")}, forbids_sitemap=True), sample.status()

    after = sample.crawl(seeds=[site.url()])

    assert (after.pages, after.requests) == (before.pages + 1, before.requests + 1)
    assert sample.search("puffin") and sample.search("colony")


def test_it_can_be_moved_to_postgresql(sample, postgres, tmp_path):
    sample.move(database=postgres)

    assert_exports_as_it_did(sample, tmp_path)
