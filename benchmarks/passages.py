"""Score passage search, and time it on a large index.

    python benchmarks/passages.py COLLECTION [--pages 50000]

COLLECTION is a crawl of the manuals of PostgreSQL 15, SQLite and Django 3.2 under their own addresses. The
questions in questions.jsonl were written, and their pages chosen, by a language model. One counts as answered
if one of its pages is among the first five passages. With --pages, the collection's passages are also copied
into a scratch index until it has that many pages, and the same questions are timed there.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scenthound import Collection
from scenthound.plugins.search.passages import PassageIndex
from scenthound.plugins.search.results import Filters

QUESTIONS = [
    json.loads(line) for line in Path(__file__).with_name("questions.jsonl").read_text().splitlines()
]


def score(collection: Collection) -> None:
    asked, answered = Counter[str](), Counter[str]()
    for case in QUESTIONS:
        asked[case["set"]] += 1
        found = collection.passages(case["question"], limit=5)
        answered[case["set"]] += any(passage.url in case["pages"] for passage in found)
    for name in asked:
        print(f"{name}: {answered[name]} of {asked[name]} answered")


def time_at_scale(collection: Collection, pages: int) -> None:
    with TemporaryDirectory() as folder:
        index = PassageIndex(Path(folder))
        index.reset()
        documents = [list(index.documents_of(page)) for page in collection.pages()]
        with index.writer() as writer:
            for number in range(pages):
                writer.add(documents[number % len(documents)])
            writer.commit()
        times_ms = []
        for case in QUESTIONS:
            began = time.process_time()
            index.answer(case["question"], Filters(), 10, 0)
            times_ms.append(1000 * (time.process_time() - began))
        median, slow = np.percentile(times_ms, [50, 95])
        megabytes = sum(file.stat().st_size for file in Path(folder).iterdir()) // 10**6
        print(f"{pages:,} pages, {index.count:,} passages, {megabytes:,} MB")
        print(f"CPU time of a question: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--pages", type=int)
    arguments = parser.parse_args()
    with Collection(arguments.collection) as opened:
        score(opened)
        if arguments.pages:
            time_at_scale(opened, arguments.pages)
