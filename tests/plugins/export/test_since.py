from datetime import UTC, datetime

import pytest

from scenthound import ScenthoundError
from tests.crawling import json_lines, page, prose
from tests.loopback import Reply, redirect
from tests.refreshing import crawled

KINDS = [(name, all) for name in ("rows.jsonl", "rows.chunks.jsonl") for all in (False, True)]
BIRDS = "birds nests eggs " * 10


def manual(**sections):
    body = "".join(f"<h2>{name}</h2><p>{BIRDS} {prose(key)}</p>" for name, key in sections.items())
    return f"<title>Manual</title><main>{body}</main>"


def exported(collection, name, all=False, since=None):
    collection.export(path := collection.path.parent / name, all=all, since=since)
    return json_lines(path.read_text("utf-8"))


def applied(rows, steps):
    store = {row["id"]: row for row in rows}
    for step in map(dict, steps):
        if step.pop("op") == "delete":
            store.pop(step["id"], None)
        else:
            store[step["id"]] = step
    return store


def test_the_steps_turn_any_earlier_export_into_a_new_full_one(serve, tmp_path, either_database):
    site = serve(
        {f"/{name}": page(name, says=BIRDS) for name in ("same", "gone", "moves", "drifts", "hides")}
    )
    site.routes |= {
        "/twin1": page("twin", says=BIRDS),
        "/twin2": page("twin", says=BIRDS),
        "/joins": page("joins"),
    }
    site.routes["/manual"] = manual(Feeding=1, Nesting=2, Song=3)
    links = list(site.routes)
    site.routes["/"] = page("home", *links, says=BIRDS)
    pages = crawled(tmp_path, site, keywords=["birds", "nests", "eggs"], database=either_database)
    original = next(each.url for each in pages.pages() if "twin" in each.url)
    edits = [
        {
            original[original.rindex("/") :]: Reply("", 404),
            "/gone": Reply("", 404),
            "/moves": redirect("/moved", 301),
            "/moved": site.routes["/moves"],
            "/drifts": page("other matters"),
            "/joins": page("joins", says=BIRDS),
            "/hides": page("hides", says=BIRDS, head='<meta name="robots" content="noindex">'),
            "/manual": manual(Feeding=1, Nesting=4, Moult=5),
            "/": page("home", *links, "/brief", says=BIRDS),
            "/brief": page("brief", says=BIRDS),
        },
        {"/gone": site.routes["/gone"], "/brief": Reply("", 410), "/manual": site.routes["/manual"]},
    ]
    start, earlier = datetime.now(UTC), []
    for edit in edits:
        earlier.append({kind: exported(pages, *kind) for kind in KINDS})
        site.routes |= edit
        pages.refresh(all=True)
        for kind in KINDS:
            steps, full = exported(pages, *kind, since=start), applied(exported(pages, *kind), [])
            assert full != applied(earlier[-1][kind], [])
            assert [applied(each[kind], steps) for each in earlier] == [full] * len(earlier)
            assert site.url("/same") not in {step["url"] for step in steps}


def test_only_the_chunks_that_differ_are_given(serve, tmp_path):
    site = serve({"/": manual(Feeding=1, Nesting=2, Song=3)})
    pages = crawled(tmp_path, site)
    song, start = exported(pages, "a.chunks.jsonl")[-1], datetime.now(UTC)
    site.routes["/"] = manual(Feeding=1, Nesting=4, Moult=5)
    pages.refresh(all=True)

    deletion, *others = exported(pages, "b.chunks.jsonl", since=start)

    assert (deletion["op"], deletion["id"]) == ("delete", song["id"])
    assert [(step["op"], step["headings"][-1]) for step in others] == [
        ("replace", "Nesting"),
        ("add", "Moult"),
    ]
    assert [step["op"] for step in exported(pages, "c.jsonl", since="yesterday")] == ["add"]
    assert exported(pages, "d.jsonl", since="now") == []


@pytest.mark.parametrize(
    ("name", "since", "cause"), [("a.wacz", "3d", "rows or chunks"), ("a.csv", "3/4/2026", "ambiguous")]
)
def test_what_since_cannot_give_is_refused(serve, tmp_path, name, since, cause):
    with pytest.raises(ScenthoundError, match=cause):
        crawled(tmp_path, serve({"/": page("home")})).export(tmp_path / name, since=since)
