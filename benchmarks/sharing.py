"""The bytes of a pull after 2% of a site has changed, against those of a new crawl.

usage: python -m benchmarks.sharing [PAGES]

The site sends gzip, and only its bodies are counted. Half of the changes are edits, a third are new pages,
and a sixth are removals.
"""

import gzip
import sys
import tempfile
import threading
import time
from pathlib import Path

import uvicorn

from scenthound import Collection
from scenthound.web.access import Access
from scenthound.web.app import create_app
from tests.crawling import prose
from tests.loopback import Reply, Site, html

FAN, WORDS = 10, 500


def page(number: int, size: int, edition: str = "") -> Reply:
    links = [f"/{n}" for n in range(number * FAN + 1, min(number * FAN + FAN + 1, size))]
    markup = html(f"Page {prose(number, 2)}", f"{edition} {prose(number, WORDS)}", links)
    return Reply(gzip.compress(markup.encode()), headers={"Content-Encoding": "gzip"})


def contents(collection: Collection) -> set[tuple[object, ...]]:
    return {(each.url, each.title, each.text, each.fetched_at) for each in collection.pages()}


def main(size: int, folder: Path) -> None:
    site = Site({f"/{number}": page(number, size) for number in range(size)})
    source = Collection.create(folder / "source", [site.url("/0")], delay=0, share=True)
    mirror = Collection.create(folder / "mirror", [site.url("/0")])
    source.crawl()
    app = create_app(source.path, Access(read_only=True))
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_level="error"))
    threading.Thread(target=server.run, daemon=True).start()
    while not server.started:
        time.sleep(0.01)
    address, began = f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}", time.monotonic()
    [first] = mirror.imports.add(address)
    print(
        f"first pull: {first.new_pages:,} pages, {first.downloaded:,} bytes, {time.monotonic() - began:.0f} s"
    )

    edited, added, removed = size // 100, size // 150, size // 300
    site.routes |= {f"/{n}": page(n, size + added) for n in range(size + added)}
    site.routes |= {f"/{n}": page(n, size, "Edited.") for n in range(size // 2, size // 2 + edited)}
    for number in range(size - removed, size):
        del site.routes[f"/{number}"]
    done = source.refresh(all=True)
    [second] = mirror.imports.add(address)
    crawl = sum(len(reply.body) for reply in site.routes.values())
    print(f"refresh: {done.changed} changed, {done.new} new, {done.removed} removed")
    print(f"second pull: {second.downloaded:,} bytes, {second.downloaded / crawl:.1%} of a crawl's {crawl:,}")
    print("equal to its source:", contents(mirror) == contents(source))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 3000, Path(scratch))
