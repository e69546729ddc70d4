from tests.core.focus.test_page_model import filler
from tests.crawling import page
from tests.loopback import html

PLANET = "Mercury is the planet nearest the sun. Its orbit is short, and spacecraft have mapped its craters. "
METAL = "Mercury is a toxic liquid metal. Its vapour and compounds poison fish, and it fills thermometers. "
BREAD = "Bread is baked from flour and yeast in an oven. "


def crawled(serve, collect, **counts):
    says = {"planet": PLANET, "metal": METAL, "bread": BREAD}
    routes = {
        f"/{kind}{n}": html(f"{kind} {n}", f"{says[kind] * 2} {filler(40, f'{kind}{n}')}")
        for kind, count in counts.items()
        for n in range(count)
    }
    collection = collect(serve(routes | {"/": page("home", *routes)}).url(), topic="mercury")
    collection.crawl()
    return collection


def test_a_topic_with_two_senses_is_reported_once_with_both(serve, collect, caplog):
    diagnosis = crawled(serve, collect, planet=8, metal=8, bread=8).teaching.diagnosis()

    assert diagnosis.kind == "two senses"
    assert {sense.titles[0].split()[0] for sense in diagnosis.senses} == {"planet", "metal"}
    assert all(
        set(sense.words) <= set((PLANET + METAL).lower().replace(".", "").replace(",", "").split())
        for sense in diagnosis.senses
    )
    assert caplog.text.count("fits two different kinds of page") == 1


def test_a_crawl_that_finds_little_names_the_closest_pages(serve, collect, caplog):
    diagnosis = crawled(serve, collect, planet=1, bread=42).teaching.diagnosis()

    assert (diagnosis.kind, diagnosis.senses[0].titles[0]) == ("little found", "planet 0")
    assert "finding little" in caplog.text


def test_a_crawl_that_goes_well_is_left_in_peace(serve, collect, caplog):
    assert crawled(serve, collect, planet=12, bread=12).teaching.diagnosis() is None
    assert not caplog.text
