import threading

import pytest
from typer.testing import CliRunner

from scenthound import Collection, ScenthoundError
from scenthound.cli.root import app
from tests.crawling import json_lines, page, paths, prose
from tests.loopback import html, redirect

CAT = "The jaguar is a cat that hunts its prey in the forest. " * 3
CAR = "The jaguar is a car with an engine for the motorway. " * 3
BREAD = "The bread is made from flour and yeast in an oven. " * 3


def zoo(each=5):
    kinds = {"cat": CAT, "car": CAR, "bread": BREAD}
    routes = {
        f"/{kind}{n}": html(kind, f"{says} {prose(kind + str(n), 25)}")
        for n in range(each)
        for kind, says in kinds.items()
    }
    return routes | {"/": page("home", *routes)}


def kinds(collection):
    return {path.strip("/0123456789") for path in paths(collection)}


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture
def site(serve):
    return serve(zoo())


@pytest.fixture
def jaguars(site, collect):
    collection = collect(site.url(), topic="jaguar")
    collection.crawl()
    return collection


def test_a_label_holds_for_its_page_through_later_crawls_until_it_is_taken_back(site, jaguars):
    jaguars.teaching.label(site.url("/bread1"), True)
    jaguars.crawl()
    assert "/bread1" in paths(jaguars)
    assert [(each.url, each.is_wanted) for each in jaguars.teaching.labels()] == [(site.url("/bread1"), True)]

    jaguars.teaching.unlabel(site.url("/bread1"))
    assert kinds(jaguars) == {"cat", "car"}


def test_a_few_labels_push_a_whole_sense_away(site, jaguars):
    assert kinds(jaguars) == {"cat", "car"}
    for path, wanted in {"/car0": False, "/car1": False, "/cat0": True}.items():
        jaguars.teaching.label(site.url(path), wanted)

    assert paths(jaguars) == [f"/cat{n}" for n in range(5)]
    words = jaguars.teaching.words()
    assert "forest" in [each.word for each in words.in_favour]
    assert "engine" in [each.word for each in words.against]
    assert jaguars.teaching.harvest().by_host[0].on_topic == 5


def two_wings():
    """Two pages that are on topic alike, each with links that say nothing."""
    routes = {"/": page("home", "/cats", "/cars")}
    for wing, says in (("cats", CAT), ("cars", CAR)):
        inner = {f"/{wing}-{n}": page(f"{wing}{n}", says=says) for n in range(12)}
        routes |= inner | {f"/{wing}": page(wing, *inner, says=says)}
    return routes


@pytest.mark.parametrize(("rejected", "followed"), [("cars", "cats"), ("cats", "cars")])
def test_a_label_reorders_the_frontier(serve, collect, rejected, followed):
    site = serve(two_wings())
    collection = collect(site.url("/cats"), site.url("/cars"), topic="jaguar")
    collection.crawl(max_pages=2)
    collection.teaching.label(site.url(f"/{rejected}"), False)
    collection.crawl(max_pages=8)

    assert {path[1:5] for path in site.requested[2:]} == {followed}


@pytest.mark.parametrize(("rejected", "followed"), [("cars", "cats"), ("cats", "cars")])
def test_a_label_steers_a_crawl_that_is_running(serve, collect, rejected, followed):
    site = serve(two_wings())
    collection = collect(site.url("/cats"), site.url("/cars"), topic="jaguar", max_pages=13)
    is_reached, is_labelled = threading.Event(), threading.Event()

    def held(markup):
        return lambda visit: (is_reached.set(), is_labelled.wait(30), markup)[-1]

    site.routes |= {path: held(markup) for path, markup in site.routes.items() if "-" in path}
    crawl = threading.Thread(target=collection.crawl)
    crawl.start()
    while collection.status().pages < 2 or not is_reached.is_set():
        is_labelled.wait(0.02)
    collection.teaching.label(site.url(f"/{rejected}"), False)
    is_labelled.set()
    crawl.join()

    assert {path[1:5] for path in site.requested[-5:]} == {followed}


def test_a_changed_topic_judges_again_without_a_request(site, jaguars):
    asked = len(site.log)
    jaguars.configure(topic=None, keywords=["flour and yeast"])

    assert kinds(jaguars) == {"bread"}
    assert len(site.log) == asked


def test_examples_alone_make_a_topic(site, collect):
    collection = collect(site.url(), examples=[site.url("/bread0"), site.url("/bread1")])
    collection.crawl()

    assert paths(collection) == [f"/bread{n}" for n in range(5)]


def test_examples_that_cannot_be_loaded_are_named(site, collect):
    with pytest.raises(ScenthoundError, match="/gone: HTTP 404"):
        collect(site.url(), examples=[site.url("/gone")]).crawl()


def test_a_vocabulary_reaches_the_crawl(site, collect, tmp_path):
    (tmp_path / "terms.txt").write_text("baking > bread, yeast\n")
    collection = collect(site.url(), topic="baking", vocabulary=tmp_path / "terms.txt")
    collection.crawl()

    assert kinds(collection) == {"bread"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"topic": ""}, "topic is empty"),
        ({"topic": "of the"}, "stop words"),
        ({"keywords": ["car:-1"]}, "positive weight"),
        ({"languages": ["klingon"]}, "not a language code"),
        ({"countries": ["India"]}, "not a country code"),
    ],
)
def test_a_topic_that_cannot_work_is_refused_at_once(collect, settings, cause):
    with pytest.raises(ScenthoundError, match=cause):
        collect("http://127.0.0.1/", **settings)


def test_a_language_keeps_the_crawl_to_its_pages(serve, collect):
    german = "Die Vögel bauen im Frühling ihre Nester und ziehen im Herbst mit den anderen in den Süden. "
    english = "The birds build their nests in the spring, and it is for that reason that they are here. "
    site = serve(
        {
            "/": html("Start", english, ["/a", "/b"]),
            "/a": html("Vögel", german, ["/c"], head='<html lang="de">'),
            "/b": html("Birds", f"{english} It goes on.", ["/d", ("/e", "Deutsch")]),
            "/c": html(
                "Mehr", f"Auch im Winter bleibt mancher bei uns, wenn er genug zu fressen findet. {german}"
            ),
        }
    )
    collection = collect(site.url(), languages=["de"])
    collection.crawl()

    assert paths(collection) == ["/a", "/c"]
    assert "/e" in site.requested and "/d" not in site.requested
    assert "--language" in collection.explain(site.url("/d")).why


def test_a_label_finds_its_page_past_a_redirect_and_refuses_a_stranger(serve, collect):
    site = serve({"/": redirect("/home"), "/home": page("home", says=CAT)})
    collection = collect(site.url(), topic="jaguar")
    collection.crawl()
    collection.teaching.label(site.host, False)

    assert paths(collection) == []
    with pytest.raises(ScenthoundError, match="not a stored page"):
        collection.teaching.label(site.url("/elsewhere"), True)


def test_review_offers_unlike_pages_and_none_that_is_labelled(site, jaguars):
    first = jaguars.teaching.review(3)
    jaguars.teaching.label(first[0].url, True)

    assert len({question.title for question in first}) > 1
    assert first[0].url not in [question.url for question in jaguars.teaching.review(100)]


def test_a_crawl_is_told_when_it_has_stopped_paying(serve, collect):
    routes = {f"/{n}": page(n, says=CAT if n < 30 else BREAD) for n in range(110)}
    site = serve(routes | {"/": page("home", *routes)})
    collection = collect(site.url(), topic="jaguar")
    collection.crawl()
    harvest = collection.teaching.harvest()

    assert harvest.has_stopped_paying
    assert [(each.name, each.requests, each.on_topic) for each in harvest.by_depth] == [
        ("0", 1, 0),
        ("1", 110, 30),
    ]
    assert sum(each.on_topic for each in harvest.over_time) == 30


def test_the_commands_review_label_and_report(site, jaguars):
    (question,) = json_lines(command("review", jaguars.path, "--limit", 1, "--json"))
    command("label", jaguars.path, question["url"], "--no")

    assert [each["is_wanted"] for each in json_lines(command("label", jaguars.path, "--json"))] == [False]
    assert "For:      jaguar" in command("status", jaguars.path)
    assert site.host in command("harvest", jaguars.path)


def test_a_refresh_keeps_what_a_classifier_said_of_a_changed_page(serve, collect):
    site = serve({"/": html("bread", BREAD)})
    collection = collect(site.url(), topic="jaguar")
    collection.crawl(classifier=lambda _: 1.0)

    site.routes["/"] = html("bread", f"{BREAD} It has a crust, and is sold by bakers in the morning.")
    collection.refresh(all=True)

    assert ["crust" in each.text for each in collection.pages()] == [True]


def test_a_label_outlasts_a_new_reading_by_a_preset(serve, collect):
    site = serve({"/": html("bread", BREAD)})
    collection = collect(site.url(), fields={"text": "p"})
    collection.crawl()
    collection.teaching.label(site.url(), False)

    collection.crawl(fields={"text": "p", "name": "title"}, max_pages=0)

    assert paths(collection) == []


def test_a_second_topic_adds_a_subject(site, tmp_path):
    topics = ["--topic", "baking bread", "--topic", "cats that hunt"]
    command("crawl", tmp_path / "two", site.url(), *topics, "--delay", "0", "--processes", "0")

    found = json_lines(command("explain", tmp_path / "two", site.url("/bread1"), "--json"))

    assert found[0]["subjects"] == ["baking bread"]
    pages = Collection(tmp_path / "two").pages()
    assert {(each.title, each.subjects) for each in pages} >= {
        ("bread", ("baking bread",)),
        ("cat", ("cats that hunt",)),
    }


@pytest.mark.parametrize(("topic", "is_kept"), [("baking bread", False), ("motor cars", True)])
def test_saved_keywords_outlast_a_new_topic_only_if_they_fit_it(site, collect, caplog, topic, is_kept):
    collection = collect(site.url(), topic="jaguar", keywords=["car", "engine", "motorway"])

    collection.crawl(topic=topic)

    assert kinds(collection) == {"car" if is_kept else "bread"}
    assert bool(collection.settings.keywords) == is_kept
    assert "saved keywords" in caplog.text
