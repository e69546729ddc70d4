"""`forget` leaves no trace of a page, harms no other page, and survives kills and restored backups."""

import gzip
import json
import os
import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sqlalchemy import select
from warcio import ArchiveIterator

from scenthound import Collection, ScenthoundError
from scenthound.core.output.exporters import exporters
from scenthound.core.storage.database import Database
from scenthound.core.storage.tables import declared
from scenthound.core.storage.warc import Archive
from scenthound.core.suppression import Suppressions, host_key, url_key
from scenthound.plugins.forget.warc import blank
from tests.core.storage.warc.conftest import (
    bucket,  # noqa: F401
    s3_options,  # noqa: F401
)
from tests.crawling import run
from tests.loopback import Reply, html, redirect
from tests.plugins.forms.test_crawling import Catalogue
from tests.traces import deleted_documents, files_with, holds

MARKER = "zqxjvk"  # in the page's addresses, titles, texts, anchors, links and form, and nowhere else
FORM = f'<form action="/find"><h2>Search {MARKER}</h2><input type="search" name="q"></form>'


def prose(subject):
    return " ".join(f"The {subject} nests on cliff number {subject[:3]}{n} in spring." for n in range(25))


def secret(edition):
    links = [("/tern", f"{MARKER} friend"), (f"https://{MARKER}.invalid/me", "elsewhere")]
    return html(f"Diary {MARKER}", f"{prose('puffin')} {MARKER} {edition} edition", links) + FORM


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": html("Birds", prose("gannet"), ["/skua"]),
            "/skua": html("Skua", prose("skua")),
            "/tern": html("Tern", prose("tern")),
            f"/{MARKER}/old": secret("first"),
            f"/{MARKER}/copy": secret("second"),
        }
    )


@pytest.fixture
def lived_in(collect, site):
    """Make a collection in which the page has changed, moved and been copied, taught from and matched."""

    def make(**settings):
        old, new = site.url(f"/{MARKER}/old"), site.url(f"/{MARKER}/new")
        birds = collect(site.url(), topic="nests, cliff", scope="host", **settings)
        birds.alerts.add("puffin")
        birds.crawl(seeds=[old], examples=[old])
        site.routes[f"/{MARKER}/old"] = secret("second")
        birds.refresh(all=True)
        site.routes |= {f"/{MARKER}/old": redirect(new, 301), f"/{MARKER}/new": secret("second")}
        birds.refresh(all=True)
        birds.crawl(seeds=[site.url(f"/{MARKER}/copy")])
        (birds.path / "crawl.log").write_text(f"Could not read {new}.\nAnother line.\n")
        assert birds.search(MARKER).total == 1
        return birds

    return make


def exported(collection, folder):
    folder.mkdir()
    for format in exporters():
        collection.export(folder / format, format=format, all=True)
    for format in ("jsonl", "chunks", "csv"):
        collection.export(folder / f"since.{format}", format=format, all=True, since="1d")
    return folder


def paths(collection):
    return sorted("/" + page.url.split("/", 3)[3] for page in collection.pages(all=True))


def test_no_byte_of_the_folder_or_of_any_export_holds_a_forgotten_page(lived_in, site, tmp_path):
    birds = lived_in()
    before = " ".join(files_with(birds.path, MARKER))
    assert all(part in before for part in ("state.db", "archive/", "index/", "toml", "crawl.log"))
    assert len(files_with(exported(birds, tmp_path / "before"), MARKER)) >= len(exporters())

    erased = birds.forget([site.url(f"/{MARKER}/new")])

    assert erased.urls == tuple(site.url(f"/{MARKER}/{name}") for name in ("copy", "new", "old"))
    assert files_with(birds.path, MARKER) == files_with(birds.path, "puffin nests") == []
    assert deleted_documents(birds.path / "index") == 0
    assert files_with(exported(birds, tmp_path / "after"), MARKER) == []
    assert (birds.path / "crawl.log").read_text() == "Another line.\n"
    assert paths(birds) == ["/", "/skua", "/tern"]
    assert birds.status().pages == birds.search("cliff").total == 3
    rows = [json.loads(line) for line in (tmp_path / "after" / "jsonl").read_text().splitlines()]
    assert all("nests on cliff" in row["markdown"] for row in rows)
    with (tmp_path / "after" / "warc").open("rb") as warc:
        records = [each.rec_type for each in ArchiveIterator(warc, check_digests="raise")]
    assert records.count("response") >= 3


def test_a_forgotten_page_is_never_requested_again(lived_in, site):
    birds = lived_in()
    birds.forget([site.url(f"/{MARKER}/old")])
    site.routes["/skua"] = html("Skua", prose("great skua"), [f"/{MARKER}/new", "/short", "/auk"])
    site.routes |= {"/short": redirect(f"/{MARKER}/copy"), "/auk": html("Auk", prose("auk"))}
    site.log.clear()
    birds.refresh(all=True)
    birds.crawl(seeds=[site.url(f"/{MARKER}/old")], examples=[site.url(f"/{MARKER}/new")])
    assert {"/short", "/auk"} <= set(site.requested)
    assert [target for target in site.requested if MARKER in target] == []
    assert birds.explain(site.url(f"/{MARKER}/new")).verdict == "removed on request"


def test_consumers_of_changes_are_told_to_delete_the_page(collect, site, tmp_path):
    birds = collect(site.url())
    birds.crawl()
    (page,) = (page for page in birds.pages() if page.title == "Skua")
    since = datetime.now(UTC)
    birds.forget([page.url])
    birds.export(tmp_path / "delta.jsonl", since=since)
    assert json.loads((tmp_path / "delta.jsonl").read_text()) == {"op": "delete", "id": page.id, "url": None}


def test_a_host_is_forgotten_whole(collect, serve, site):
    other = serve(
        {"/": html(MARKER, prose("puffin"), ["/a"]), "/a": html("A", MARKER), "/b": "B"}, "127.0.0.2"
    )
    other.routes["/robots.txt"] = Reply(f"User-agent: *\nDisallow: /{MARKER}", type="text/plain")
    birds = collect(site.url(), other.url())
    birds.crawl()
    assert birds.forget([other.host]).pages == 2
    assert files_with(birds.path, MARKER) == files_with(birds.path, other.host) == []
    other.log.clear()
    birds.crawl(seeds=[other.url("/b")])
    assert other.log == []
    assert paths(birds) == ["/", "/skua"]


@pytest.mark.parametrize("scope", ["prefix", "domain"])
def test_the_other_pages_stay_in_scope_when_the_only_seed_is_forgotten(collect, site, scope):
    site.routes[f"/{MARKER}.html"] = html("Start", MARKER, ["/skua", "/tern"])
    birds = collect(site.url(f"/{MARKER}.html"), scope=scope)
    birds.crawl()
    birds.forget([site.url(f"/{MARKER}.html")])
    site.log.clear()
    birds.refresh(all=True)
    assert sorted(site.requested) == ["/skua", "/tern"]
    assert files_with(birds.path, MARKER) == []


def test_a_page_that_went_and_leads_to_the_home_page_does_not_take_that_with_it(collect, site):
    birds = collect(site.url())
    birds.crawl()
    site.routes["/skua"] = redirect("/", 301)
    birds.refresh(all=True)
    assert birds.forget([site.url("/skua")]).urls == (site.url("/skua"),)
    assert paths(birds) == ["/"]


def test_it_works_on_postgresql_and_an_object_store(lived_in, site, postgres, bucket):  # noqa: F811
    birds = lived_in(database=postgres, archive=f"{bucket}/archive")

    def places():
        archive, database = Archive(f"{bucket}/archive"), Database(postgres)
        found = {name: b"".join(archive.chunks(name, size)) for name, size in archive.sizes().items()}
        with database.read() as db:
            for table in declared():
                cells = [cell for row in db.execute(select(table)) for cell in row]
                found[table.name] = b" ".join(c if isinstance(c, bytes) else str(c).encode() for c in cells)
        database.close()
        return [name for name, data in found.items() if holds(data, MARKER)]

    assert {"urls", "versions", "matches", "labels", "forms"} < set(places())
    birds.forget([site.url(f"/{MARKER}/new")])
    assert places() == files_with(birds.path, MARKER) == []
    assert birds.search("cliff").total == 3


def test_what_a_move_left_in_the_folder_is_erased_too(lived_in, site, postgres, tmp_path):
    birds = lived_in()
    birds.move(database=postgres, archive=tmp_path / "elsewhere")
    birds.forget([site.url(f"/{MARKER}/new")])
    assert files_with(birds.path, MARKER) == files_with(tmp_path / "elsewhere", MARKER) == []
    birds.move(home=True)
    assert files_with(birds.path, MARKER) == []
    assert paths(birds) == ["/", "/skua", "/tern"]


@pytest.mark.parametrize("has_pages", [True, False])
def test_a_record_behind_a_form_is_erased_from_the_plan_too(collect, serve, has_pages):
    catalogue = Catalogue(serve, 8, has_pages=has_pages)
    catalogue.records[3] += f" {MARKER}"
    birds = collect(catalogue.site.url(), forms=True, topic="birds")
    birds.crawl(max_pages=14)
    (record,) = (page for page in birds.pages() if MARKER in page.text)
    assert birds.forget([record.url]).pages == 1
    assert files_with(birds.path, MARKER) == []
    birds.crawl(max_pages=20)
    birds.refresh(all=True)
    assert len([page for page in birds.pages() if page.form]) == 7


def test_a_form_goes_with_its_page_but_its_denial_stays(collect, serve):
    catalogue, denied = Catalogue(serve, 8), Catalogue(serve, 8)
    for each in (catalogue, denied):
        each.site.routes |= {
            f"/{MARKER}": each.home(None) + MARKER,
            "/": html("Other", prose(each.site.host)),
        }
        each.site.routes["/again"] = html("Again", prose("auk")) + each.form()
    birds = collect(catalogue.site.url(f"/{MARKER}"), denied.site.url(f"/{MARKER}"), topic="birds")
    birds.crawl()
    birds.forms.deny(next(form.key for form in birds.forms.list().forms if denied.site.host in form.action))
    birds.crawl(forms=True, max_pages=8)
    birds.forget([each.site.url(f"/{MARKER}") for each in (catalogue, denied)])
    assert files_with(birds.path, MARKER) == []
    birds.crawl(seeds=[denied.site.url("/again")], max_pages=20)
    assert catalogue.sent() and not denied.sent()


def test_what_a_page_s_scripts_loaded_goes_with_it(collect, site):
    script = "fetch('/data').then(r => r.text()).then(text => document.body.innerText = text)"
    site.routes["/app"] = f"<title>App</title><body><script>{script}</script>"
    site.routes["/data"] = Reply(f"{MARKER} {prose('puffin')}", type="text/plain")
    birds = collect(site.url("/app"), site.url("/tern"), render="auto")
    birds.crawl()
    assert birds.search(MARKER).total == 1
    birds.forget([site.url("/app")])
    assert files_with(birds.path, MARKER) == []


def test_a_classifier_is_dropped_only_if_it_has_learned_from_the_page(collect, serve, caplog):
    subjects = ["tern", "skua", "auk", "ship", "train", "tram", "other"]
    site = serve({f"/{each}": html(each, f"{prose(each)} {MARKER * (each == 'tern')}") for each in subjects})
    birds = collect(*(site.url(f"/{each}") for each in subjects))
    birds.crawl()
    for number, each in enumerate(subjects[:6]):
        birds.teaching.label(site.url(f"/{each}"), number < 3)
    birds.study.train(use="svm")
    birds.forget([site.url("/other")])
    assert "classifier" not in caplog.text
    birds.forget([site.url("/tern")])
    assert "The classifier had learned from these pages" in caplog.text
    assert files_with(birds.path, MARKER) == []
    assert len(birds.teaching.labels()) == 5


class Killed(BaseException):
    pass


def test_the_next_command_finishes_a_forget_that_was_cut_short_at_any_step(
    lived_in, site, tmp_path, monkeypatch
):
    birds = lived_in()
    birds.close()
    write, rename, left = Database.write, os.replace, 0

    def counted(step):
        def take(*arguments, **options):
            nonlocal left
            if (left := left - 1) == 0:
                raise Killed
            return step(*arguments, **options)

        return take

    monkeypatch.setattr(Database, "write", counted(write))
    monkeypatch.setattr(os, "replace", counted(rename))
    for steps in range(2, 100, 2):  # before the first write, nothing has been decided
        copy, left = shutil.copytree(birds.path, tmp_path / str(steps)), steps
        try:
            with Collection(copy) as killed:
                killed.forget([site.url(f"/{MARKER}/new")])
            break
        except Killed:
            pass
        with Collection(copy) as reopened:
            assert files_with(copy, MARKER) == []
            assert reopened.status().pages == len(paths(reopened)) == 3
    assert 10 < steps < 98


def test_a_restored_database_is_erased_again(lived_in, site, tmp_path):
    birds = lived_in()
    birds.close()
    backup = shutil.copy(birds.path / "state.db", tmp_path)
    birds.forget([site.url(f"/{MARKER}/new")])
    birds.close()
    shutil.copy(backup, birds.path)
    with Collection(birds.path) as restored:
        assert files_with(birds.path, MARKER) == []
        assert restored.export(tmp_path / "all.jsonl", all=True) == 3
    assert (tmp_path / "all.jsonl").read_text().count("nests on cliff") > 3 * 25


def test_a_torn_or_uncommitted_record_is_erased_too(collect, site):
    birds = collect(site.url(), site.url(f"/{MARKER}/old"))
    birds.crawl()
    (file,) = (birds.path / "archive").iterdir()
    with file.open("rb") as warc:
        found = ArchiveIterator(warc)
        (offset, length), *_ = [
            (found.get_record_offset(), found.get_record_length())
            for each in found
            if each.rec_type == "response" and MARKER in each.rec_headers["WARC-Target-URI"]
        ]
    record = file.read_bytes()[offset : offset + length]
    file.write_bytes(file.read_bytes() + record + record[:-20])
    birds.forget([site.url(f"/{MARKER}/old")])
    assert files_with(birds.path, MARKER) == []


def test_while_a_crawl_runs_the_page_is_hidden_at_once_and_erased_at_its_end(collect, site, tmp_path):
    birds = collect(site.url(f"/{MARKER}/old"))
    birds.crawl()
    seen = []

    def forget_meanwhile(_):
        with Collection(birds.path) as other:
            seen.extend([other.forget([site.url(f"/{MARKER}/old")]).is_pending, paths(other)])
            with pytest.raises(ScenthoundError, match="still holds pages that were forgotten"):
                other.export(tmp_path / "early.warc.gz")
            seen.append("refused")
        return html("Auk", prose("auk"))

    site.routes["/auk"] = forget_meanwhile
    birds.crawl(seeds=[site.url("/auk")])
    assert seen == [True, ["/tern"], "refused"]
    assert files_with(birds.path, MARKER) == []


def test_the_command_shows_what_it_would_erase_and_needs_consent(collect, site):
    birds = collect(site.url())
    birds.crawl()
    refused = run("forget", birds.path, site.url("/skua"))
    assert refused.returncode == 1
    assert all(part in refused.stderr for part in ("1 page (1 version)", site.url("/skua"), "--yes"))
    assert paths(birds) == ["/", "/skua"]
    assert "Erased 1 page" in run("forget", birds.path, site.url("/skua"), "--yes").stderr
    assert paths(birds) == ["/"]


@pytest.mark.parametrize(
    "target", ["", "mailto:ada@example.org", "ada@example.org", "two words", "*.example.org"]
)
def test_what_is_no_address_or_host_is_refused(collect, site, target):
    with pytest.raises(ScenthoundError, match="neither an address nor a host"):
        collect(site.url()).forget([target])


def test_the_list_covers_subdomains_and_spellings_and_differs_between_collections():
    keys = [host_key("example.org"), host_key("example.net:81"), url_key("http://www.example.com/a")]
    covers = Suppressions().plus(keys).covers
    assert all(map(covers, ["https://a.example.org:8/x", "http://example.net:81/", "https://example.com/a"]))
    assert not any(map(covers, ["http://badexample.org/", "http://example.net/", "http://example.com/a/b"]))
    assert Suppressions().plus(keys).entries.isdisjoint(Suppressions().plus(keys).entries)


@given(st.integers(200, 300_000))
@example(65_534)
@example(65_535)
@example(65_536 + 23)
def test_a_blank_record_has_exactly_the_length_that_is_asked_for(length):
    data = blank(length)
    head, _, block = gzip.decompress(data).partition(b"\r\n\r\n")
    assert len(data) == length
    assert int(head.rpartition(b"Content-Length: ")[2]) == len(block) - 4
