"""The experiment's web: many hosts, six topics, catalogues behind forms, and pages that change weekly.

All of it follows from one seed. Each host has its own loopback address, so it runs on Linux only.
"""

import asyncio
import random
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode

from aiohttp import web as http
from generated import WORDS, address_of

TOPICS = {
    "birds": "birds nest migration feather wing egg song heron tern gull owl falcon finch warbler "
    "plumage beak flock roost chick wader sparrow swallow raptor",
    "astronomy": "astronomy star planet telescope orbit comet galaxy nebula eclipse lunar solar asteroid "
    "quasar pulsar meteor cosmic parallax supernova zenith transit crater redshift",
    "cooking": "cooking recipe oven sauce flour butter garlic roast simmer dough pastry onion spice "
    "broth grill vinegar yeast noodle pepper saucepan custard marinade",
    "railways": "railways train locomotive station track signal carriage freight tunnel platform gauge "
    "viaduct timetable junction diesel siding sleeper wagon shunting depot tram",
    "medicine": "medicine patient disease clinic surgery vaccine symptom therapy nurse fever infection "
    "dose diagnosis artery tumour insulin fracture allergy kidney anaesthetic",
    "music": "music melody orchestra violin chord rhythm opera piano sonata choir tempo harmony cello "
    "symphony trumpet ballad octave soprano flute concerto",
}
TOLD_WORDS = 5  # of its topic, to a focused crawler
HOSTS_A_TOPIC, CATALOGUES_A_TOPIC = 10, 2
PAGES_A_HOST, RECORDS = (15, 65), 100
STRAY = 0.25  # of pages and records are on another topic than their host
TELLING = 0.5  # of anchors have a word of their target's topic
RATES = {0.01: 6, 0.15: 3, 0.6: 1}  # a page's weekly chance of an edit, and how common that kind is
BIRTHS, DEATHS = 0.02, 0.005  # a week, for each page
RESULTS_A_PAGE, RESULTS_A_QUERY = 10, 50
LATENCY_S = 0.05

_FILLER = WORDS[:3000]
_FORM = '<form action="/search" role="search"><input type="search" name="q"><button>Search</button></form>'


@dataclass
class Page:
    url: str
    topic: str
    title: str
    text: str
    rate: float
    is_record: bool = False
    links: list[tuple[str, str]] = field(default_factory=list)
    edition: int = 1
    is_gone: bool = False

    @property
    def validators(self) -> str:
        """What a copy's text holds if it is up to date."""
        return f"This is edition {self.edition}."


class Hit(NamedTuple):
    url: str
    topic: str | None  # of the page or the catalogue, if it was there
    state: object  # equal for two answers that say the same


class Web:
    def __init__(self, seed: int, port: int) -> None:
        self._random = random.Random(seed)
        self.pages: dict[str, Page] = {}
        self.log: list[Hit] = []
        topics = [topic for topic in TOPICS for _ in range(HOSTS_A_TOPIC)]
        self.hosts = {f"http://{address_of(n)}:{port}": topic for n, topic in enumerate(topics)}
        self._surface = {host: [self._page(f"{host}/", topic)] for host, topic in self.hosts.items()}
        self._catalogues: dict[str, list[Page]] = {}
        for number, host in enumerate(self.hosts):
            for _ in range(self._random.randint(*PAGES_A_HOST) - 1):
                self._add_page(host)
            if number % HOSTS_A_TOPIC < CATALOGUES_A_TOPIC:
                self._add_catalogue(host)
        for host, pages in self._surface.items():
            for page in pages:
                self._cross_link(host, page)

    def seeds(self, topic: str) -> list[str]:
        """The front pages of two hosts on the topic, neither of which has a catalogue."""
        return [f"{host}/" for host, its in self.hosts.items() if its == topic][-2:]

    def pass_a_week(self) -> None:
        chance = self._random.random
        for page in list(self.pages.values()):
            host = page.url[: page.url.index("/", len("http://"))]
            page.edition += chance() < page.rate
            page.is_gone |= bool(chance() < DEATHS and page is not self._surface[host][0])
            if chance() >= BIRTHS:
                continue
            if page.is_record:
                self._add_record(host)
            else:
                parent = self._add_page(host)
                parent.edition += 1
                self._cross_link(host, self._surface[host][-1])

    def answer(self, host: str, target: str, query: str, start: int) -> str | None:
        url = host + target
        if target.startswith("/search") and host in self._catalogues:
            markup = self._results(host, query, start)
            self.log.append(Hit(url, self.hosts[host], markup))
            return markup
        page = self.pages.get(url)
        if page is None or page.is_gone:
            self.log.append(Hit(url, None, None))
            return None
        self.log.append(Hit(url, page.topic, page.edition))
        form = _FORM * (target == "/catalogue")
        links = "".join(f'<li><a href="{href}">{anchor}</a>' for href, anchor in page.links)
        main = f"<h1>{page.title}</h1><p>{page.text}<p>{page.validators}{form}<ul>{links}</ul>"
        noise = f"Served to visitor {len(self.log)}"  # so no two answers have the same bytes
        return _markup(page.title, main, noise)

    def _results(self, host: str, query: str, start: int) -> str:
        wanted = set(query.lower().split())
        found = [
            record
            for record in self._catalogues[host]
            if wanted and not record.is_gone and wanted <= set(f"{record.title} {record.text}".split())
        ]
        end = start + RESULTS_A_PAGE
        rows = "".join(f'<li><a href="{each.url}">{each.title}</a>' for each in found[start:end])
        main = f"{_FORM}<p>{len(found)} results for {escape(query)}<ol>{rows}</ol>"
        if end < min(len(found), RESULTS_A_QUERY):
            main += f'<a rel="next" href="/search?{urlencode({"q": query, "start": end})}">Next</a>'
        return _markup("Search results", main)

    def _page(self, url: str, topic: str, *, is_record: bool = False) -> Page:
        pick = self._random
        title = f"{self._words(topic, 1, 1)} {self._words(topic, 2, 0.3)}"
        text = self._words(topic, 40 if is_record else 120, pick.uniform(0.1, 0.3))
        rate = pick.choices(list(RATES), list(RATES.values()))[0]
        self.pages[url] = Page(url, topic, title, text, rate, is_record)
        return self.pages[url]

    def _add_page(self, host: str) -> Page:
        """Hang a page on one of its host's first, and return that one."""
        pages = self._surface[host]
        parent = self._random.choice(pages[: 1 + len(pages) // 4])
        pages.append(self._page(f"{host}/{self._random.choice(_FILLER)}-{len(pages)}", self._topic_on(host)))
        self._link(parent, pages[-1])
        return parent

    def _add_catalogue(self, host: str) -> None:
        self._catalogues[host] = []
        self._surface[host][0].links.append(
            (self._page(f"{host}/catalogue", self.hosts[host]).url, "Catalogue")
        )
        for _ in range(RECORDS):
            self._add_record(host)

    def _add_record(self, host: str) -> None:
        records = self._catalogues[host]
        records.insert(0, self._page(f"{host}/record/{len(records)}", self._topic_on(host), is_record=True))

    def _cross_link(self, host: str, page: Page) -> None:
        """Two links within the host and two beyond it. Of those, half keep to the page's topic."""
        pick = self._random
        for _ in range(2):
            self._link(page, pick.choice(self._surface[host]))
            akin = [each for each, topic in self.hosts.items() if topic == page.topic]
            there = self._surface[pick.choice(akin if pick.random() < 0.5 else list(self.hosts))]
            self._link(page, there[0] if pick.random() < 0.5 else pick.choice(there))

    def _link(self, source: Page, target: Page) -> None:
        anchor = f"{self._words(target.topic, 1, TELLING)} {self._random.choice(_FILLER)}"
        source.links.append((target.url, anchor))

    def _topic_on(self, host: str) -> str:
        others = [topic for topic in TOPICS if topic != self.hosts[host]]
        return self._random.choice(others) if self._random.random() < STRAY else self.hosts[host]

    def _words(self, topic: str, count: int, topical: float) -> str:
        stocks = (TOPICS[topic].split() if self._random.random() < topical else _FILLER for _ in range(count))
        # The first words of a stock are far more common than the last, as in real text.
        return " ".join(stock[int((len(stock) + 1) ** self._random.random()) - 1] for stock in stocks)


def described(topic: str) -> str:
    return ", ".join(TOPICS[topic].split()[:TOLD_WORDS])


def _markup(title: str, main: str, footer: str = "") -> str:
    menu = '<nav><a href="/">Home</a></nav>'
    return f"<!doctype html><title>{title}</title>{menu}<main>{main}</main><footer>{footer}</footer>"


@contextmanager
def served(seed: int) -> Iterator[Web]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    web = Web(seed, port)

    async def handle(request: http.BaseRequest) -> http.Response:
        await asyncio.sleep(LATENCY_S)
        if request.path == "/robots.txt":
            return http.Response(status=404)
        query, start = request.query.get("q", ""), int(request.query.get("start", 0))
        markup = web.answer(f"http://{request.host}", request.raw_path, query, start)
        return http.Response(status=200 if markup else 404, text=markup, content_type="text/html")

    async def listen() -> http.ServerRunner:
        runner = http.ServerRunner(http.Server(handle))
        await runner.setup()
        for number in range(len(web.hosts)):
            await http.TCPSite(runner, address_of(number), port).start()
        return runner

    with asyncio.Runner() as runner:
        server, loop = runner.run(listen()), runner.get_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield web
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            runner.run(server.cleanup())
