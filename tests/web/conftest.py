import shutil
import threading

import pytest

from scenthound import Collection
from scenthound.errors import ScenthoundError
from scenthound.plugins.browser.chromium import Browser
from scenthound.web import Access, Server
from tests.loopback import Site
from tests.web.sites import Client, aviary, campus, changed, until


@pytest.fixture
def app():
    """Serve a folder on loopback until the test ends, and leave no crawl behind."""
    running = []

    def start(path, **access):
        server = Server(path, Access(**access))
        thread = threading.Thread(target=server.run)
        thread.start()
        running.append((server, thread, path))
        client = Client(server.url)
        client.server = server
        return client

    yield start
    for server, thread, path in running:
        server.stop()
        thread.join()
        if (path / "errand.json").exists():
            with Collection(path) as collection:
                collection.steering.pause()
                until(lambda: collection.steering.activity().phase == "stopped")


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """Collections that are crawled once. Tests get copies."""
    folder = tmp_path_factory.mktemp("originals")
    birds, people = Site(aviary()), Site(campus())
    quick = {"delay": 0, "processes": 0}
    with Collection.create(
        folder / "birds", [birds.url()], topic="terns, nests, eggs", **quick
    ) as collection:
        collection.crawl()
        collection.alerts.add("skua")
        birds.routes |= changed()
        collection.refresh(all=True)
    with Collection.create(folder / "people", [people.url()], preset="researchers", **quick) as collection:
        collection.crawl()
    fields = {"heading": "title", "words": "main p"}
    with Collection.create(folder / "records", [birds.url()], fields=fields, **quick) as collection:
        collection.crawl()
    yield folder
    birds.close()
    people.close()


@pytest.fixture
def copy_of(originals, tmp_path):
    return lambda name: shutil.copytree(originals / name, tmp_path / name)


@pytest.fixture
def birds(app, copy_of):
    return app(copy_of("birds"))


@pytest.fixture
def people(app, copy_of):
    return app(copy_of("people"))


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    try:
        program = Browser(None, "scenthound").check()
    except ScenthoundError as error:
        pytest.skip(str(error))
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """Open tabs. Any dialog, script error, breach of the policy or request to another host fails the test."""
    contexts, faults = [], []

    def open_tab(client, **options):
        contexts.append(chromium.new_context(base_url=client.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(client.url) or faults.append(request.url))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []
