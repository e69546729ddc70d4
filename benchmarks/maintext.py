"""Compare dates and CPU time with trafilatura's, on the pages of its own evaluation set.

    pip install trafilatura
    python benchmarks/maintext.py snippets.jsonl.xz

Both read each page in turn, from its bytes to its text, date and authors. `blocks.py` scores the text.
"""

import argparse
import json
import lzma
import time
from collections import Counter
from pathlib import Path

import trafilatura
from conformance import answer

from scenthound.core import urls
from scenthound.core.extract import read


def ours(url, body):
    return read(answer(url, "text/html"), body, wanted=lambda _: False).published


def theirs(url, body):
    document = trafilatura.bare_extraction(body, url=url, with_metadata=True, include_comments=False)
    return document and document.date


def their_text_alone(url, body):
    trafilatura.extract(body, include_comments=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    readers = {"scenthound": ours, "trafilatura": theirs, "trafilatura, text alone": their_text_alone}
    totals = {name: Counter() for name in readers}
    with lzma.open(parser.parse_args().file, "rt", encoding="utf-8", newline="\n") as lines:
        for page in map(json.loads, lines):
            url, body = (
                urls.normalize(page["url"]) or "https://example.org/",
                page["html_latin1"].encode("latin-1"),
            )
            for name, reader in readers.items():
                started = time.process_time()
                day = reader(url, body)
                totals[name].update(pages=1, seconds=time.process_time() - started)
                if page["date"]:
                    totals[name]["none" if not day else "right" if str(day) == page["date"] else "wrong"] += 1
    for name, total in totals.items():
        dates = ", ".join(f"{total[kind]} {kind}" for kind in ("right", "wrong", "none"))
        print(f"{name:24}{1000 * total['seconds'] / total['pages']:5.1f} ms a page; dates: {dates}")
