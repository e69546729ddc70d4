import csv
import re
from types import SimpleNamespace

import networkx as nx
import pytest

from scenthound import ScenthoundError
from scenthound.core import dom
from scenthound.plugins.lab.clusters import clusters_of
from tests.crawling import page, prose
from tests.loopback import html, redirect

BIRDS = "birds nest eggs " * 10


def test_the_report_stands_alone_and_names_the_hub(crawled, aviary, tmp_path):
    crawled.study.report(file := tmp_path / "report.html")
    tree = dom.parse(file.read_bytes())
    images = [each.attr("src") for each in tree.iter_elements(("img",))]
    assert len(images) == 3
    assert all(each.startswith("data:image/svg+xml") for each in images)
    assert not list(tree.iter_elements(("script", "link")))
    assert next(tree.iter_elements(("a",))).attr("href") == aviary.url("/hub")
    assert all("birds" in each.url for each in crawled.study.authorities())


def test_crawled_text_stays_text_in_the_report_and_the_graph(serve, collect, tmp_path):
    site = serve({"/": html("&lt;script&gt;$x^$ &amp;\x01", BIRDS, ["/a"]), "/a": page("a", "/", says=BIRDS)})
    collection = collect(site.url(), topic="<b>birds</b>")
    with pytest.raises(ScenthoundError, match="no pages"):
        collection.study.report(tmp_path / "report.html")
    collection.crawl()
    collection.study.report(tmp_path / "report.html")
    assert not re.search("<script|<b>", (tmp_path / "report.html").read_text("utf-8"))
    collection.export(tmp_path / "links.graphml")
    assert any(
        "<script>" in title for _, title in nx.read_graphml(tmp_path / "links.graphml").nodes(data="title")
    )


def test_the_exported_graph_carries_ranks_that_networkx_confirms(crawled, tmp_path):
    crawled.export(tmp_path / "all.graphml", all=True)
    graph = nx.read_graphml(tmp_path / "all.graphml")
    assert dict(graph.nodes(data="pagerank")) == pytest.approx(nx.pagerank(graph, tol=1e-10), abs=1e-6)
    assert crawled.export(tmp_path / "all.links.csv", all=True) == graph.number_of_edges()
    crawled.export(tmp_path / "birds.ranks.csv")
    rows = list(csv.DictReader((tmp_path / "birds.ranks.csv").open(encoding="utf-8-sig")))
    ranks = {node["url"]: node["pagerank"] for node in graph.nodes.values() if "birds" in node["url"]}
    assert {row["url"]: float(row["pagerank"]) for row in rows} == ranks


def test_a_menu_makes_no_authority_and_a_redirect_loses_no_link(serve, collect):
    routes = {f"/{n}": page(n, "/menu", f"/{n + 1}", says=BIRDS) for n in range(14)}
    routes |= {f"/{n}": page(n, "/menu", f"/{n + 1}", "/old", says=BIRDS) for n in range(4)}
    site = serve(
        routes
        | {"/menu": page("menu", says=BIRDS), "/old": redirect("/new"), "/new": page("new", says=BIRDS)}
    )
    collection = collect(site.url("/0"), topic="birds")
    collection.crawl()
    (best,) = collection.study.authorities(limit=1)
    assert (best.url, best.in_links) == (site.url("/new"), 4)


def test_the_links_of_the_best_hub_can_be_promoted(serve, collect):
    birds, others = [f"/birds/{n}" for n in range(8)], [f"/other/{n}" for n in range(30)]
    routes = {path: page(path, says=BIRDS) for path in birds} | {path: page(path) for path in others}
    site = serve(routes | {"/": page("home", "/hub", *birds[:2], *others), "/hub": page("hub", *birds)})
    collection = collect(
        site.url(), site.url(birds[2]), site.url(birds[3]), topic="birds", strategy="breadth-first"
    )
    collection.crawl(max_pages=6)
    assert collection.study.promote(hubs=1) == 4
    collection.crawl(max_pages=10)
    assert sorted(site.requested[6:]) == birds[4:]


def test_clusters_are_named_by_phrases_whose_acronyms_keep_their_case():
    subjects = ["NASA and the space probe, with an orbit.", "The WHO, on mRNA and a vaccine trial."]
    pages = [
        SimpleNamespace(title=prose(n, 1), text=f"{subjects[n % 2]} Shared. {prose(n, 3)}") for n in range(10)
    ]
    found = {frozenset(cluster.phrases) - {"Shared"}: cluster.size for cluster in clusters_of(pages)}
    assert found == {
        frozenset(["NASA", "space probe", "orbit"]): 5,
        frozenset(["WHO", "mRNA", "vaccine trial"]): 5,
    }
    assert clusters_of(pages[:2]) == clusters_of([]) == []
