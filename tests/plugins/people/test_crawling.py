"""The presets, through the real crawl."""

import csv
import json
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from scenthound import Collection, ScenthoundError
from tests.core.extract.answers import pdf
from tests.crawling import json_lines, run
from tests.loopback import Reply, html, redirect
from tests.traces import files_with

FOOTER = "<footer>© University of Leeds, Leeds LS2 9JT, United Kingdom</footer>"
NOTICE = " ".join(f"Rule {n} of the school's code covers room {7 * n} and its keys." for n in range(60))


def profile(name, bio="", post="Lecturer", more=""):
    return (
        f"<title>{name} | University of Leeds</title><main><h1>{name}</h1><p>{post}</p>"
        f"<p>Department of Physics</p><h2>About</h2><p>{bio}</p>{more}</main>{FOOTER}"
    )


def directory(people):
    return html("People", links=people.items()) + FOOTER


def rows_of(path):
    return json_lines(path.read_text(encoding="utf-8"))


def names(collection, text="", **filters):
    return [person.name for person in collection.people.search(text, **filters)]


@pytest.fixture
def home(serve):
    """Bo Lind's own site, on another domain."""
    cv = pdf(") Tj 0 -20 Td (".join(["Bo Lind", "Education", "B.Tech., IIT Kanpur, 2004"]), "CV", "x")
    return serve(
        {
            "/": "<title>Bo Lind</title><h1>Bo Lind</h1><p>I am a Lecturer at the University of Leeds."
            '<p><a href="/cv.pdf">CV</a> <a href="/recipes">Recipes</a>',
            "/cv.pdf": Reply(cv, type="application/pdf"),
        },
        "127.0.0.2",
    )


@pytest.fixture
def campus(serve, home):
    links = f'<a href="{home.url()}">Personal website</a> <a href="{home.url("/shop")}">Buy my book</a>'
    people = {
        "/people/ada": "Ada Moss",
        "/people/bo": "Bo Lind",
        "/people/cy": "Cy Rao",
        "/people/di": "Di Fox",
    }
    return serve(
        {
            "/": html("University of Leeds", links=[("/news/", "News"), ("/people/", "People")]) + FOOTER,
            "/news/": html("News", "Cy Rao, who studied at IIT Delhi, has won a prize."),
            "/people/": directory(people),
            "/people/ada": profile(
                "Ada Moss", "I received my PhD from IISc. I work on zeolites.", "Professor"
            ),
            "/people/bo": profile("Bo Lind", more=links),
            "/people/cy": profile("Cy Rao", "I got my PhD at Unicamp."),
            "/people/di": profile("Di Fox", "I got my B.Tech. at IIT Madras.", "PhD student"),
        }
    )


@pytest.fixture
def crawled(collect):
    def crawl(site, **settings):
        collection = collect(site.url(), allow_private=True, **settings)
        collection.crawl()
        return collection

    return crawl


@pytest.fixture
def staff(crawled, campus):
    return crawled(campus, preset="researchers")


def test_a_crawl_steps_off_the_domain_to_an_own_site_and_cv_and_no_further(staff, home):
    ada, bo = staff.people.search(tied_to="India", abroad=True)
    assert (ada.name, ada.title, ada.country, ada.interests) == ("Ada Moss", "Professor", "GB", ("zeolites",))
    assert [(tie.url, tie.quote) for tie in bo.evidence] == [
        (home.url("/cv.pdf"), "B.Tech., IIT Kanpur, 2004")
    ]
    assert home.requested == ["/", "/cv.pdf"]
    assert names(staff, tied_to="BR") == ["Cy Rao"]


def test_profiles_are_the_on_topic_pages_and_are_fetched_before_news(staff, campus):
    assert {page.title.partition(" |")[0] for page in staff.pages()} == {"Ada Moss", "Bo Lind", "Cy Rao"}
    assert campus.requested.index("/people/") < campus.requested.index("/news/")


def test_social_sites_are_skipped(crawled, serve, tmp_path):
    social = serve({}, "127.0.0.3")
    (tmp_path / "words.toml").write_text(f'[own_links]\nsocial = ["{social.host}"]')
    site = serve({"/": profile("Ada Moss", more=f'<a href="{social.url("/ada")}">My page</a>')})
    collection = crawled(site, preset="researchers", scope="any", words=tmp_path / "words.toml")
    assert social.log == []
    assert "social site" in str(collection.explain(social.url("/ada")))


def test_an_own_site_that_redirects_to_another_domain_is_still_its_owner_s(crawled, serve, home):
    old = serve({"/": redirect(home.url(), 301)}, "127.0.0.3")
    site = serve({"/": profile("Bo Lind", more=f'<a href="{old.url()}">Homepage</a>')})
    (bo,) = crawled(site, preset="researchers").people.search(tied_to="IN")
    assert set(bo.urls) == {site.url(), home.url(), home.url("/cv.pdf")}


def test_profiles_of_one_template_are_neither_duplicates_nor_a_trap(crawled, serve):
    people = [f"Ann {a}{b}ley" for a in "BCDFGHJ" for b in "aeiouywrn"]
    head = '<link rel="canonical" href="/">'
    site = serve(
        {
            f"/p/{n}": head + profile(name, NOTICE, more=f'<a href="/p/{n + 1}">Next</a>')
            for n, name in enumerate(people)
        }
        | {"/": directory({"/p/0": people[0]})}
    )
    collection = crawled(site, preset="researchers")
    assert names(collection) == sorted(people)
    assert len(list(collection.pages())) == len(people)


def test_people_are_searched_filtered_counted_and_paged(staff):
    assert (
        names(staff, "zeol") == names(staff, studied_at="IISc") == names(staff, title="prof") == ["Ada Moss"]
    )
    assert staff.people.counts("title", country="United Kingdom") == [("Lecturer", 2), ("Professor", 1)]
    assert (names(staff, title='"Prof"'), names(staff, title='"Professor"')) == ([], ["Ada Moss"])
    found = staff.people.search(limit=1, offset=1)
    assert ([person.name for person in found], found.total) == (["Bo Lind"], 3)
    with pytest.raises(ScenthoundError, match="no filter 'caste'"):
        staff.people.search(caste="x")


def test_a_preset_set_later_reads_the_stored_pages_and_fetches_only_what_is_new(crawled, campus, home):
    collection = crawled(campus)
    with pytest.raises(ScenthoundError, match="--preset researchers"):
        collection.people.search()
    asked = list(campus.requested)
    collection.configure(preset="researchers")
    assert names(collection, tied_to="IN") == ["Ada Moss"]
    collection.crawl()
    assert names(collection, tied_to="IN") == ["Ada Moss", "Bo Lind"]
    assert (campus.requested, home.requested) == (asked, ["/", "/cv.pdf"])
    assert len(list(collection.pages())) == 4


def test_a_refresh_follows_people_who_move_or_leave_and_keeps_ids_and_corrections(
    crawled, campus, either_database
):
    staff = crawled(
        campus, preset="researchers", database=either_database, processes=0 if either_database else 1
    )
    ada, bo, _ = staff.people.search()
    staff.people.correct(ada.id, title="Dean", interests="clays; glass")
    campus.routes["/people/ada2"] = campus.routes["/people/ada"]
    campus.routes["/people/ada"] = redirect("/people/ada2", 301)
    campus.routes["/people/bo"] = profile("Bo Lind", "I have moved to IIT Delhi. I was born in Pune.")
    del campus.routes["/people/cy"]
    staff.refresh(all=True)

    moved = staff.people.get(ada.id)
    assert (moved.title, moved.interests, moved.urls) == (
        "Dean",
        ("clays", "glass"),
        (campus.url("/people/ada2"),),
    )
    assert staff.people.get(bo.id).country == "IN"
    assert "Cy Rao" not in names(staff)
    assert staff.people.correct(ada.id, title=None).title == "Professor"


def test_a_removed_person_leaves_search_and_every_export_and_is_not_fetched_again(
    crawled, campus, home, tmp_path, either_database
):
    staff = crawled(campus, preset="researchers", database=either_database)
    (bo,) = staff.people.search(name="Lind")
    pages = staff.status().pages
    staff.people.remove(bo.id)
    assert staff.status().pages == pages - 3
    assert not {hit.url for hit in staff.search("Lind")} & set(bo.urls)

    campus.log.clear()
    home.log.clear()
    staff.crawl(seeds=[campus.url("/people/bo")], scope="host")
    staff.refresh(all=True)
    assert "/people/ada" in campus.requested
    assert "/people/bo" not in campus.requested
    assert home.requested == []
    assert names(staff) == ["Ada Moss", "Cy Rao"]

    for name in ("all.jsonl", "all.skipped.jsonl", "all.warc.gz", "all.wacz"):
        staff.export(tmp_path / name, all=True)
    with zipfile.ZipFile(tmp_path / "all.wacz") as package, (tmp_path / "all.warc.gz").open("rb") as warc:
        for file in (warc, package.open("archive/data.warc.gz")):
            archived = {record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)}
            assert campus.url("/people/ada") in archived
            assert archived.isdisjoint(bo.urls)
    rows = rows_of(tmp_path / "all.jsonl") + rows_of(tmp_path / "all.skipped.jsonl")
    assert {row[key] for row in rows for key in ("url", "found_on")}.isdisjoint(bo.urls)


def test_a_removed_person_who_turns_up_at_a_new_address_is_removed_again(staff, campus):
    staff.people.remove(staff.people.search(name="Moss").people[0].id)
    campus.routes["/staff/moss"] = campus.routes["/people/ada"]
    staff.crawl(seeds=[campus.url("/staff/moss")])
    assert staff.search("zeolites").total == 0
    assert names(staff) == ["Bo Lind", "Cy Rao"]
    assert files_with(staff.path, "zeolites") == []


def test_a_removed_person_leaves_no_trace_even_at_an_address_that_they_moved_from(staff, campus):
    campus.routes["/staff/moss"] = campus.routes["/people/ada"]
    campus.routes["/people/ada"] = redirect("/staff/moss", 301)
    staff.refresh(all=True)
    (ada,) = staff.people.search(name="Moss")
    staff.people.correct(ada.id, email="zeolite@example.org")
    assert staff.people.mentions(ada.id) == [campus.url("/people/")]
    staff.people.remove(ada.id, with_mentions=True)
    assert [files_with(staff.path, trace) for trace in ("zeolite", "Ada Moss", "/people/ada")] == [[], [], []]
    assert names(staff) == ["Bo Lind", "Cy Rao"]


def test_a_removed_person_s_namesake_stays(staff, campus):
    staff.people.remove(staff.people.search(name="Moss").people[0].id)
    campus.routes["/law/moss"] = profile("Ada Moss", "I got my PhD at Yale University.").replace(
        "Physics", "Law"
    )
    staff.crawl(seeds=[campus.url("/law/moss")])
    assert "Ada Moss" in names(staff)


def test_a_list_of_names_changes_the_order_and_no_verdict(crawled, campus, tmp_path):
    (tmp_path / "names.txt").write_text("Rao\n")
    plain = crawled(campus, preset="researchers").people.search()
    campus.log.clear()
    steered = crawled(campus, preset="researchers", names=tmp_path / "names.txt").people.search()
    assert next(target for target in campus.requested if target.partition("/people/")[2]) == "/people/cy"
    assert steered == plain


def test_a_user_s_institutions_extend_the_database_without_a_new_crawl(crawled, serve, tmp_path):
    collection = crawled(serve({"/": profile("Ada Moss", "I got my PhD at ZIMS.")}), preset="researchers")
    assert names(collection, tied_to="IN") == []
    table = tmp_path / "more.csv"
    table.write_text(
        "Mine\r\n\r\nCountry;Institution;Acronyms\r\nIndia;Zorabad Marine School;ZIMS\r\n", "utf-16"
    )
    collection.configure(institutions=table)
    assert names(collection, tied_to="IN", studied_at="Zorabad") == ["Ada Moss"]


def test_a_ror_dump_gives_seeds_by_country_and_institutions(serve, tmp_path):
    site = serve({"/": profile("Ada Moss", "I got my PhD at Zorabad Marine School.")})

    def record(name, country, website):
        return {
            "names": [{"value": name, "types": ["ror_display"]}],
            "types": ["education"],
            "locations": [{"geonames_details": {"country_code": country}}],
            "links": [{"type": "website", "value": website}],
        }

    dump = [record("Aire College", "GB", site.url()), record("Zorabad Marine School", "IN", site.url("/in"))]
    with zipfile.ZipFile(tmp_path / "ror.zip", "w") as file:
        file.writestr("v2.0-ror-data.json", json.dumps(dump))
    ror = {"ror": tmp_path / "ror.zip", "seed_countries": "United Kingdom"}
    with Collection.create(tmp_path / "c", preset="researchers", delay=0, processes=0, **ror) as collection:
        collection.crawl()
        assert collection.settings.seeds == (site.url(),)
        assert names(collection, tied_to="IN") == ["Ada Moss"]


@pytest.mark.parametrize(
    ("setting", "content", "message"),
    [
        ("institutions", "name,country\nZIMS,\n", "line 2: An institution needs a name and a country"),
        ("institutions", "name,country\nZIMS,Narnia\n", 'ZIMS: "Narnia" is not a country'),
        ("words", "[titles\n", "not valid TOML"),
        ("words", "[title]\nx = 1", 'no table "title"'),
        ("names", "\n", "holds no name"),
        ("ror", '[{"name": "Old schema"}]', "not a ROR dump in schema 2"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_made(tmp_path, setting, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(ScenthoundError, match=message):
        Collection.create(
            tmp_path / "c", ["example.org"], preset="researchers", **{setting: tmp_path / "file"}
        )
    assert not (tmp_path / "c").exists()


def test_a_label_decides_whether_its_page_is_a_profile_and_touches_no_other(staff, campus):
    staff.teaching.label(campus.url("/people/di"), True)
    staff.teaching.label(campus.url("/people/cy"), False)
    assert names(staff) == ["Ada Moss", "Bo Lind", "Di Fox"]
    campus.routes["/people/ed"] = profile("Ed Vane", "I study medieval trade.")
    staff.crawl(seeds=[campus.url("/people/ed")])
    assert campus.url("/people/ed") in [page.url for page in staff.pages()]
    staff.teaching.unlabel(campus.url("/people/di"))
    staff.teaching.unlabel(campus.url("/people/cy"))
    assert names(staff) == ["Ada Moss", "Bo Lind", "Cy Rao", "Ed Vane"]


def test_a_doubtful_tie_is_listed_only_once_it_is_accepted(staff, monkeypatch):
    monkeypatch.setattr("scenthound.plugins.people.query.SURE_CONFIDENCE", 1.1)
    people = staff.people
    (cy,) = people.doubtful(tied_to="BR")
    assert (cy.evidence[0].quote, names(staff, tied_to="BR")) == ("I got my PhD at Unicamp.", [])
    assert people.review(cy.id, "Brazil", True).evidence == cy.evidence
    assert (names(staff, tied_to="BR"), len(people.doubtful(tied_to="BR"))) == (["Cy Rao"], 0)
    people.review(cy.id, "BR", False)
    assert (names(staff, tied_to="BR"), len(people.doubtful(tied_to="BR"))) == ([], 0)
    people.review(cy.id, "BR", None)
    assert len(people.doubtful(tied_to="BR")) == 1
    with pytest.raises(ScenthoundError, match="needs its quote"):
        people.review(cy.id, "IN", True)


def test_the_command_exports_corrects_and_removes(staff, tmp_path):
    assert run("people", staff.path, "--tied-to", "IN", "--abroad", "-o", tmp_path / "p.csv").returncode == 0
    with (tmp_path / "p.csv").open(encoding="utf-8-sig", newline="") as file:
        ada, bo = csv.DictReader(file)
    assert '"I received my PhD from IISc."' in ada["evidence"]
    shown = run(
        "people", staff.path, "--person", ada["id"], "--set", "country=Norway", "--tie", "IN=no", "--json"
    )
    assert (json.loads(shown.stdout)["country"], json.loads(shown.stdout)["evidence"]) == ("NO", [])
    assert "Removed Bo Lind" in run("people", staff.path, "--remove", bo["id"]).stderr
    assert staff.people.counts("country") == [("GB", 1), ("NO", 1)]


def thread(*posts, later=""):
    blocks = "".join(
        f'<div class="post" id="p{n}"><span class="author">user{n}</span>'
        f'<time datetime="2024-05-0{n}"></time><div class="content">{text}</div></div>'
        for n, text in posts
    )
    return f"<title>Terns</title><h1>Terns</h1>{blocks}{later}"


def test_a_forum_s_later_pages_come_first_and_a_refresh_picks_up_new_posts(crawled, serve, either_database):
    one, two, three, four, five = enumerate(["Où nest?", "On shingle.", "Thanks.", "100% sure?", "Yes."], 1)
    later = '<a href="/about">About</a><a href="/?page=2">Next</a>'
    site = serve(
        {"/": thread(four, three, later=later), "/?page=2": thread(two, one), "/about": html("About")}
    )
    forum = crawled(site, preset="forum", database=either_database, processes=0 if either_database else 1)
    assert [path for path in site.requested if "sitemap" not in path] == ["/", "/?page=2", "/about"]
    keys = {entry.fields["text"]: entry.key for entry in forum.records.search()}
    assert len(keys) == 4

    site.routes |= {"/": thread(five, four, later=later), "/?page=2": thread(three, two, one)}
    forum.refresh(all=True)
    after = forum.records.search()
    assert after.total == 5
    assert keys.items() < {entry.fields["text"]: entry.key for entry in after}.items()
    assert [[entry.fields["author"] for entry in forum.records.search(text)] for text in ("OÙ", "%")] == [
        ["user1"],
        ["user4"],
    ]
    site.routes["/?page=2"] = Reply(status=410)
    forum.refresh(all=True)
    assert forum.records.search().total == 2


def test_a_review_that_two_pages_show_is_one_row(crawled, serve, tmp_path):
    review = {"@type": "Review", "author": "Al", "reviewBody": "Sharp.", "reviewRating": {"ratingValue": 4}}
    markup = json.dumps({"@type": "Product", "name": "Scope", "review": review})
    page = html("Scope", links=["/reviews"], head=f'<script type="application/ld+json">{markup}</script>')
    shop = crawled(serve({"/": page, "/reviews": page}), preset="reviews")
    assert shop.records.export(tmp_path / "r.jsonl") == 1
    assert (
        rows_of(tmp_path / "r.jsonl")[0].items() >= {"item": "Scope", "rating": 4, "text": "Sharp."}.items()
    )


def test_fields_named_in_the_settings_file_are_read_from_stored_pages(crawled, serve, tmp_path):
    site = serve({"/": '<p class="job"><a href="/1">Warden</a><b>=1+1</b><p class="job"><a>Guide</a>'})
    jobs = crawled(site)
    with (jobs.path / "scenthound.toml").open("a") as file:
        file.write('each = ".job"\n[fields]\nrole = "a"\nlink = "a@href"\npay = "b"\n')
    assert run("records", jobs.path, "-o", tmp_path / "jobs.csv").returncode == 0
    with (tmp_path / "jobs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["role"], row["link"], row["pay"]) for row in csv.DictReader(file)]
    assert rows == [("Warden", site.url("/1"), "'=1+1"), ("Guide", "", "")]


def test_records_that_a_plugin_emits_are_listed_under_their_own_columns(
    crawled, serve, tmp_path, monkeypatch
):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/tagging.py").write_text(
        "import scenthound\n@scenthound.hookimpl\ndef parse(page):\n"
        "    page.emit({'title': page.title, 'tags': ['sea bird', 'tern']})\n"
    )
    monkeypatch.syspath_prepend(tmp_path / "code")
    records = crawled(serve({"/": html("Terns")}), plugins=["tagging"]).records
    assert (records.columns, records.search("tern").total) == (("title", "tags"), 1)
    records.export(tmp_path / "r.csv")
    assert "Terns,sea bird; tern" in (tmp_path / "r.csv").read_text(encoding="utf-8-sig")
