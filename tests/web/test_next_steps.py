"""The app says what is so, offers what helps, and loses nothing that was typed."""

import html
import re

import feedparser
import pytest

from scenthound.core import reasons
from scenthound.plugins.jobs import process
from tests.crawling import page, tree_site
from tests.loopback import Reply, redirect
from tests.loopback import html as html_page

TOKEN = "a token of some length"


@pytest.fixture
def started(monkeypatch):
    """The jobs that the app has started. No process runs them."""
    jobs = []

    def note(folder, _):
        jobs.append(process.current(folder).kind)
        process.cancel(folder)

    monkeypatch.setattr(process, "_spawn", note)
    return jobs


def text_of(response):
    main = response.text.partition("<main")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", main)).split())


def buttons_of(response):
    return re.findall(r'<(?:button|a class="button")[^>]*>([^<]+)', response.text.partition("row steps")[2])


def test_each_reason_has_the_buttons_that_help(app, collect, serve, started):
    links = ("/gone", "/private/a", "/distutils/a", "http://other.test/")
    site = serve({"/": page("home", *links), "/robots.txt": "User-agent: *\nDisallow: /private"})
    collection = collect(site.url(), exclude=["/distutils"])
    collection.crawl()
    client = app(collection.path, allow_private=True)

    def why(url):
        return client.get("/explain", params={"url": url})

    seed, retry = "Add it as a seed, and crawl", "Retry all with this reason"
    assert buttons_of(why(site.url("/gone"))) == buttons_of(why(site.url("/private/a"))) == [retry]
    assert buttons_of(why("http://other.test/")) == [seed, "Go to “Stay within”"]
    assert "matches “Never request” /distutils" in text_of(why(site.url("/distutils/a")))
    assert buttons_of(why(site.url())) == []

    assert "queued again" in client.post("/crawl/retry", data={"reason": "HTTP 404"}).text
    assert "seed is added" in client.post("/crawl/seeds/fetch", data={"new": site.url("/new")}).text
    site.log.clear()
    collection.crawl()
    assert (sorted(site.requested), started) == (["/gone", "/new"], ["crawl", "crawl"])


def test_no_next_step_names_an_option_of_the_command_line(app, originals):
    client = app(originals / "birds")
    layout = client.server.app.state.layout

    assert [
        label for label in reasons.known_labels() if "--" in layout.worded(reasons.next_step(label))
    ] == []
    assert "“Budget” cannot be -1" in text_of(client.post("/crawl/settings", data={"max_pages": "-1"}))


def test_a_crawl_that_a_host_limit_stopped_is_not_told_to_resume(app, collect, serve):
    collection = collect(serve(tree_site(9)).url(), max_pages_per_host=2)
    collection.crawl()
    client = app(collection.path)

    assert "Resume" not in text_of(client.get("/crawl"))
    saved = text_of(client.post("/crawl/settings", data={"max_pages_per_host": "5"}))
    assert "resume the crawl or refresh" in saved
    assert "Resume" in saved


def test_blocking_a_path_leaves_the_rest_of_its_host(app, collect, serve):
    site = serve({"/": page("home", "/shop/a", "/shopping"), "/shopping": page("tips")})
    collection = collect(site.url())
    collection.crawl(max_pages=1)
    client = app(collection.path)

    client.post("/crawl/block", data={"host": f"{site.host}/shop"})

    assert [each["url"] for each in client.json("/crawl/waiting")["items"] if "shop" in each["url"]] == [
        site.url("/shopping")
    ]
    collection.crawl(max_pages=9)
    assert site.requested == ["/", "/shopping"]


def test_a_mistyped_seed_is_edited_and_never_requested(app, collect, serve):
    wrong, right = serve(tree_site(1)), serve(tree_site(1))
    collection = collect(wrong.url())
    collection.crawl(max_pages=0)
    client = app(collection.path, allow_private=True)

    assert "needs a seed" in client.post("/crawl/seeds/remove", data={"old": wrong.url()}).text
    assert 'value="terns"' in client.post("/crawl/seeds", data={"old": wrong.url(), "new": "terns"}).text
    client.post("/crawl/seeds", data={"old": wrong.url(), "new": right.url()})

    collection.crawl(max_pages=9)
    assert (collection.settings.seeds, wrong.requested, right.requested) == ((right.url(),), [], ["/"])


def test_changes_outlast_an_empty_refresh_and_a_page_shows_its_history(app, collect, serve):
    site = serve({"/": page("home", "/old", "/gone"), "/old": page("moving"), "/gone": page("going")})
    collection = collect(site.url(), interval=86_400)
    collection.crawl()
    site.routes |= {"/old": redirect("/new", 301), "/new": page("moving"), "/gone": Reply(status=410)}
    collection.refresh(all=True)
    collection.refresh(all=True)
    collection.refresh()
    client = app(collection.path)

    changes = text_of(client.get("/changes"))
    assert "checked no page" in changes
    assert re.search(r"\d changes? since", changes)
    moved = collection.browsing.id_at(site.url("/new"))
    for view in ("", "/versions"):
        assert f"moved from {site.host}/old" in text_of(client.get(f"/pages/{moved}{view}"))
    gone = collection.browsing.id_at(site.url("/gone"))
    assert "removed from this address" in text_of(client.get(f"/pages/{gone}/versions"))


def test_a_kept_search_steers_the_crawl_only_if_asked(birds):
    birds.post("/alerts", data={"query": "zeppelin"})
    birds.post("/alerts", data={"query": "airship", "steer": "true"})

    assert [each["keywords"] for each in birds.json("/alerts")["items"][1:]] == [[], ["airship"]]
    assert [birds.post("/alerts/1/drop").status_code for _ in range(2)] == [200, 200]


def test_a_forms_values_are_saved_together_and_shown_by_their_labels(app, collect, serve):
    form = (
        '<form action="/find" role="search"><input type="search" name="q"><select name="c">'
        '<option value="7">Norway<option value="8">Peru</select><button>Search</button></form>'
    )
    collection = collect(serve({"/": html_page("Catalogue", "Search it.") + form}).url())
    collection.crawl()
    client = app(collection.path)
    here = f"/forms/{client.json('/forms')['items'][0]['key']}"

    def save(*values):
        return client.post(f"{here}/values", data={"field": ["q", "c"], "shown": ["", ""], "values": values})

    assert re.findall(">([^>]*)</textarea>", save("tern", "Mars").text) == ["tern", "Mars"]
    assert re.findall(">([^>]*)</textarea>", save("tern", "Peru").text) == ["tern", "Peru"]
    assert [each["given"] for each in client.json(here)["form"]["fields"][:2]] == [["tern"], ["8"]]


def test_a_feed_reader_subscribes_with_a_key_that_opens_nothing_else(app, copy_of):
    client = app(copy_of("birds"), token=TOKEN)
    client.post("/sign-in", data={"token": TOKEN})
    (path,) = re.findall(r'href="/(api/v1/alerts/1/feed\?key=\w+)"', client.get("/alerts/1").text)
    client.post("/sign-out")

    feed = feedparser.parse(client.get(path).content)

    assert (feed.bozo, len(feed.entries), "skua" in feed.entries[0].summary) == (False, 1, True)
    for other in ("/alerts/1", path.replace("feed", "matches"), path[:-1], path.partition("?")[0]):
        assert client.get(other).status_code == 401


def test_two_apps_on_one_host_keep_their_own_sign_ins(app, originals):
    first, second = app(originals / "birds", token=TOKEN), app(originals / "people", token=TOKEN + "2")
    second.cookies = first.cookies

    first.post("/sign-in", data={"token": TOKEN})
    second.post("/sign-in", data={"token": TOKEN + "2"})

    assert (first.get("/api").status_code, second.get("/api").status_code) == (200, 200)


def test_forgetting_is_previewed_before_it_is_done(birds):
    url = birds.json("/search", q="puffins")["items"][0]["url"]

    assert "1 stored page, in 2 versions" in birds.get("/forget", params={"target": url}).text
    assert birds.json("/search", q="puffins")["total"] == 1
    assert "It is erased" in birds.post("/forget", data={"target": url}).text
    assert birds.json("/search", q="puffins")["total"] == 0


def test_selectors_are_previewed_and_then_applied_to_stored_pages(birds):
    id = birds.id_of("title:seabirds")

    assert "Terns" not in birds.json(f"/pages/{id}/preview", keep="ul")["text"]
    assert birds.get(f"/pages/{id}/selectors", params={"keep": "p["}).status_code == 400
    assert "Terns" in birds.json(f"/pages/{id}")["text"]
    birds.post("/crawl/settings", data={"keep": "ul", "drop": ""})
    assert "Terns" not in birds.json(f"/pages/{id}")["text"]


def test_a_topic_is_tried_on_the_seeds_and_nothing_is_kept(app, serve, tmp_path):
    terns = html_page("Terns", "Terns lay eggs in nests. The terns guard their nests.", ["/engines"])
    site = serve({"/": terns, "/engines": html_page("Engines", "Pistons drive the crankshaft of a motor.")})
    client = app(tmp_path / "new", allow_private=True)

    tried = text_of(
        client.post("/new/trial", data={"topic": "terns, nests", "seeds": site.url(), "delay": "0"})
    )

    assert "1 of the first 2 pages would be kept" in tried
    assert "Ternson topic Enginesoff topic" in tried.replace("topicEng", "topic Eng")
    assert not (tmp_path / "new").exists()


def test_a_kept_search_keeps_the_filter_for_pages_on_topic(birds):
    (query,) = re.findall(r'href="/alerts\?q=([^"]*)"', birds.get("/search?q=the&on_topic=true").text)

    totals = [birds.json(f"/search?q={each}")["total"] for each in (query, "the&on_topic=true", "the")]
    assert totals[0] == totals[1] < totals[2]


def test_records_are_found_by_a_phrase_and_without_accents(app, collect, serve):
    site = serve({"/": html_page("Zoë Adams", "arctic tern", ["/b"]), "/b": html_page("Bo", "tern, arctic")})
    collection = collect(site.url(), fields={"name": "title", "text": "main p"})
    collection.crawl()
    client = app(collection.path)

    totals = [client.json("/records", q=each)["total"] for each in ("zoe", '"arctic tern"', "arctic tern")]
    assert totals == [1, 1, 2]


def test_saving_the_schedule_restarts_a_watch(app, collect, serve, monkeypatch):
    jobs = []
    monkeypatch.setattr(process, "_spawn", lambda folder, _: jobs.append(process.current(folder).kind))
    client = app(collect(serve().url()).path)
    client.post("/changes/refresh", data={"watch": "true"})

    assert "restarts with them" in client.post("/changes/settings", data={"interval": "2h"}).text
    assert jobs == ["watch", "watch"]


def test_an_uploaded_archive_is_imported_and_junk_is_refused(app, birds, collect):
    archive = birds.get("/api/v1/export", params={"format": "warc"}).content
    client = app(collect("https://example.org/").path)

    junk = client.post("/import", files={"file": ("../../notes.txt", b"no archive " * 200_000)})
    assert (junk.status_code, "notes.txt" in junk.text, "scenthound-" in junk.text) == (400, True, False)
    assert "brought 17 new pages" in text_of(client.post("/import", files={"file": ("b.warc.gz", archive)}))
    assert client.json("/search", q="skua")["total"] == 1
