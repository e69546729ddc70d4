"""One app for a folder of collections."""

import re
from itertools import pairwise

from tests.crawling import tree_site
from tests.web.sites import until


def test_collections_are_listed_searched_together_and_keep_their_own_links(app, originals):
    client = app(originals)

    listed = client.json("/collections")["items"]
    assert [(each["name"], each["state"]) for each in listed] == [
        (name, "stopped") for name in ("birds", "people", "records")
    ]
    hits = client.json("/collections/search", q="puffins OR glaciers")["items"]
    assert [each["collection"] for each in hits] == ["birds", "people", "records"]
    assert client.get("/c/people/api/v1/people").json()["total"] == 3
    links = re.findall(r'(?:href|action)="(/[^"]*)"', client.get("/c/birds/crawl").text)
    assert [link for link in links if not link.startswith(("/c/birds/", "/static/"))] == ["/"]
    assert client.get("/api/v1/status").json()["error"]["code"] == "no-collection"
    assert client.get("/crawl").url == client.url


def test_a_name_reaches_nothing_outside_the_folder_or_without_the_token(app, originals):
    client, locked = app(originals), app(originals, token="a token of some length")

    for name in ("..", "../birds", ".hidden", "a" * 300, "birds"):
        assert client.get("/collections/new", params={"name": name}).status_code == 400
    assert client.get("/c/%2E%2E/api/v1/status").status_code == 404
    assert [locked.get(path).status_code for path in ("/", "/c/birds/", "/c/birds/metrics")] == [401] * 3
    assert app(originals, read_only=True).get("/c/birds/crawl").status_code == 404


def test_collections_that_the_app_runs_share_a_hosts_pauses(app, collect, serve, tmp_path):
    site = serve(tree_site(500))
    collect(site.url(), delay=0.1, agent="first")
    client = app(tmp_path, allow_private=True)

    try:
        client.post("/c/collection0/crawl/start")
        form = client.get("/collections/new", params={"name": "Zoë's"})
        (action,) = re.findall('method="post" action="([^"]*)"', form.text)
        client.post(action, data={"seeds": site.url(), "delay": "0.1"})
        until(lambda: sum("first" not in each.headers["user-agent"] for each in site.log[-9:]) in range(3, 7))
    finally:
        for name in ("collection0", "Zoë's"):
            client.post(f"/c/{name}/crawl/pause")
        until(lambda: {each["state"] for each in client.json("/collections")["items"]} == {"stopped"})

    assert len({each.headers["user-agent"] for each in site.log}) == 2
    assert min(after.began - before.began for before, after in pairwise(site.log)) >= 0.1
