"""The app in a real Chromium."""

import re

import pytest

from scenthound.plugins.jobs import process
from tests.crawling import json_lines
from tests.web.sites import MARKUP, aviary

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 740}}
# Pages that show all the colours between them.
COLOURFUL = re.compile(r"/(search\?|review$|crawl$|changes$|people\?)|versions")


def pages_of_birds(client):
    odd, form = client.id_of("puffins"), client.json("/forms")["items"][0]["key"]
    client.put(f"/api/v1/pages/{odd}/label", json={"wanted": True})
    return [
        *("/", "/search?q=puffins&media=html", "/search?q=(", "/nothing", "/api", "/export"),
        *("/review", "/review/labels", "/crawl/harvest", "/changes/settings"),
        *(f"/pages/{odd}{view}" for view in ("", "/versions", "/similar", "/selectors")),
        f"/pages/{client.id_of('title:seabirds')}/links",
        *("/crawl", "/crawl/hosts", "/crawl/waiting", "/crawl/settings", "/crawl/misses?reason=HTTP+404"),
        *("/crawl/seeds", "/import", "/forget?target=example.org"),
        *("/explain?url=example.org", "/changes", "/alerts", "/alerts/1", "/forms", f"/forms/{form}"),
    ]


def test_from_an_empty_folder_to_a_crawl_a_search_a_label_and_a_download(app, tab, serve, tmp_path):
    site, client = serve(aviary()), app(tmp_path / "terns", allow_private=True)
    page = tab(client)

    page.goto("/")
    page.get_by_label("Topic").fill("terns, nests, eggs")
    page.get_by_label("Seeds", exact=True).fill("terns")
    page.get_by_role("button", name="Start the crawl").click()
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    page.get_by_label("Seeds", exact=True).fill(site.url())
    page.get_by_label("Pause between").fill("0")
    page.get_by_role("button", name="Start the crawl").dblclick()
    expect(page.locator("#state")).to_contain_text("stopped because no URL is left")
    expect(page.get_by_role("img", name="Harvest")).to_be_visible()

    page.get_by_role("link", name="Search", exact=True).click()
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("pistoms\n")
    page.get_by_role("link", name="pistons").click()
    expect(page.locator("mark")).to_have_text(["Pistons"] * 3)
    page.get_by_role("link", name="Engine 1").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("complementary")).to_contain_text("on topic by your label")

    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download JSON Lines").click()
    assert download.value.suggested_filename == "terns.jsonl"
    assert "Engine 1" in [row["title"] for row in json_lines(download.value.path().read_text())]


def test_pages_are_reviewed_from_the_keyboard(birds, tab):
    page = tab(birds)
    page.goto("/review")
    words, offered = page.locator("#words").inner_html(), []

    for number, key in enumerate("nys"):
        offered.append(page.locator(".judged h2").inner_text())
        page.keyboard.press(key)
        expect(page.locator(".judged h2")).not_to_have_text(offered[number])

    assert {each["title"]: each["is_wanted"] for each in birds.json("/labels")["items"]} == {
        offered[0]: False,
        offered[1]: True,
    }
    assert page.locator("#words").inner_html() != words

    doubted = page.locator(".judged h2").inner_text()
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text(doubted)
    following = page.locator(".judged h2").inner_text()
    assert following != offered[2]  # what was skipped stays skipped
    page.keyboard.press("s")
    expect(page.locator(".judged h2")).not_to_have_text(following)
    page.keyboard.press("u")
    expect(page.locator(".judged h2")).to_have_text(doubted)
    assert birds.json("/labels")["total"] == 2


def test_search_and_the_directory_need_no_javascript(people, tab):
    page = tab(people, java_script_enabled=False, **PHONE)

    page.goto("/")
    page.get_by_role("link", name="India", exact=True).click()
    page.get_by_role("link", name="Only those abroad").click()
    expect(page.locator("blockquote")).to_have_text(["I received my PhD from IIT Bombay in 2004."])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "Nils" not in download.value.path().read_text()

    page.get_by_role("link", name="Meera Rao").click()
    page.get_by_text("Correct this entry").click()
    page.get_by_label("Title").fill("Dean")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator(".person")).to_contain_text("Dean")
    page.get_by_text("Remove this person").click()
    page.get_by_role("button", name="Remove for good").click()
    expect(page.get_by_role("heading", name="Nobody matches")).to_be_visible()
    assert people.json("/people")["total"] == 2

    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_role("searchbox").fill("glaciers")
    page.keyboard.press("Enter")
    expect(page.locator(".hits h2")).to_contain_text(["Ana Lima"])


def test_a_live_page_keeps_the_focus_and_a_slow_click(birds, tab, monkeypatch):
    monkeypatch.setattr(process, "_spawn", lambda *_: None)  # the refresh stays "starting"
    birds.post("/api/v1/refresh")
    page = tab(birds)
    page.goto("/changes")
    row = page.locator("#changed td a").element_handle()

    row.focus()
    page.get_by_role("button", name="Pause").hover()
    for _ in range(3):  # each of the two live parts polls
        page.wait_for_event("requestfinished")
    assert row.evaluate("row => row === document.activeElement")

    page.mouse.down()
    page.wait_for_event("requestfinished")
    page.mouse.up()
    expect(page.get_by_role("button", name="Refresh all")).to_be_visible()


def test_people_keep_their_filters_and_an_older_tab_reverts_nothing(people, tab):
    page = tab(people)
    page.goto("/people?q=Canada")
    expect(page.locator(".summary")).to_contain_text("3 people")
    page.locator(".people").get_by_role("link", name="Glaciers").click()
    page.get_by_role("link", name="Ana Lima").click()
    id = people.json("/people", q="lima")["items"][0]["id"]
    people.patch(f"/api/v1/people/by-id/{id}", json={"title": "Dean"})

    page.get_by_text("Correct this entry").click()
    page.get_by_label("Department").fill("Ice")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator(".person")).to_contain_text("Dean, Ice")
    page.get_by_text("Remove this person").click()
    page.get_by_role("button", name="Remove for good").dblclick()

    expect(page.get_by_role("status")).to_contain_text("removed")
    assert "q=Canada&field=Glaciers" in page.url


def test_markup_in_titles_snippets_names_and_urls_stays_text(birds, people, tab):
    odd, form = birds.id_of("puffins"), birds.json("/forms")["items"][0]["key"]
    lima = people.json("/people", q="lima")["items"][0]["id"]
    people.patch(f"/api/v1/people/by-id/{lima}", json={"name": MARKUP, "institution": MARKUP})
    birds.patch("/api/v1/settings", json={"keywords": {f"</textarea>{MARKUP}": 1}})
    of_birds = ["/search?q=puffins", f'/search?q=tern&site="{MARKUP}', f"/explain?url=ftp:{MARKUP}"]
    of_birds += [f"/pages/{odd}", f"/pages/{odd}/versions", f"/pages/{birds.id_of('title:seabirds')}/links"]
    birds.put(f"/api/v1/pages/{odd}/label", json={"wanted": True})
    of_birds += [f"/review?again={odd}&last={odd}", "/review/labels"]
    of_birds += ["/changes", "/alerts/1", f"/forms/{form}", "/crawl/settings"]

    for client, paths in ((birds, of_birds), (people, ["/", f"/people/{lima}"])):
        page = tab(client, bypass_csp=True)  # so that the escaping alone is tested
        for path in paths:
            page.goto(path)
            assert MARKUP in page.locator("main").text_content(), path
            assert page.locator("main").locator("img, script, b").count() == 0, path


def test_the_policy_stops_a_script_that_got_in(birds, chromium):
    page = chromium.new_page()
    page.goto(birds.url)

    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<a id=x onclick=\"window.ran = 1\">x</a>')")
    page.click("#x")

    assert page.evaluate("window.ran") is None
    page.close()


def test_every_page_passes_axe_and_fits_a_phone(app, birds, people, copy_of, tab, tmp_path):
    from axe_playwright_python.base import AXE_SCRIPT

    person = people.json("/people")["items"][0]["id"]
    tours = {
        birds: pages_of_birds(birds),
        people: ["/?", "/people?tied_to=IN", f"/people/{person}"],
        app(copy_of("records")): ["/records"],
        app(tmp_path / "empty"): ["/new"],
        app(tmp_path): ["/collections", "/collections?q=terns"],
        app(tmp_path / "locked", token="a token of some length"): ["/"],
    }
    faults = []
    for client, paths in tours.items():
        page = tab(client, **PHONE)
        for path in paths:
            assert page.goto(path).status < 500, path
            page.evaluate(AXE_SCRIPT)
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            themes = {"light": {}} | (
                {"dark": {"runOnly": ["color-contrast"]}} if COLOURFUL.search(path) else {}
            )
            for theme, options in themes.items():
                page.emulate_media(color_scheme=theme)
                found = page.evaluate(
                    "options => axe.run({preload: false, ...options}).then(r => r.violations)", options
                )
                faults += [(path, theme, each["id"], each["nodes"][0]["html"]) for each in found]
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append((path, "wider than the screen"))
    assert faults == []
