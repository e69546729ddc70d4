"""Take the manual's screenshots, on the demo's site: `python docs/screenshots.py`. It needs Chromium."""

import tempfile
import threading
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from scenthound import Collection
from scenthound.plugins.browser.chromium import Browser
from scenthound.plugins.demo.library import pages_of, read_library, serving
from scenthound.plugins.demo.race import KEYWORDS, QUERY, SEED, TOPIC
from scenthound.web import Access, Server

DOCS = Path(__file__).parent
BUDGET, SHOWN_AT = 200, 40  # requests


def photograph(mail: Collection, url: str) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=Browser(None, "scenthound").check())
        tab = browser.new_page(base_url=url, viewport={"width": 1100, "height": 690})
        mail.steering.start()
        while mail.status().requests < SHOWN_AT:
            time.sleep(0.1)
        tab.goto("/crawl")
        tab.screenshot(path=DOCS / "crawl.png")

        mail.steering.pause()
        while mail.steering.activity().phase != "stopped":
            time.sleep(0.1)
        tab.goto(f"/search?q={QUERY}")
        tab.screenshot(path=DOCS / "search.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, serving(pages_of(read_library())) as site:
        settings = {"topic": TOPIC, "keywords": KEYWORDS, "max_pages": BUDGET, "delay": 0.25}
        with Collection.create(Path(scratch, "mail"), [f"{site}/{SEED}"], **settings) as mail:
            server = Server(mail.path, Access())
            threading.Thread(target=server.run, daemon=True).start()
            photograph(mail, server.url)
            server.stop()


if __name__ == "__main__":
    main()
