"""How much of a topic does a crawl find on a small budget? Replayed over a mirror of labelled sites.

    python benchmarks/focus.py MIRROR TOPICS.json [--start near|far] [--given WHAT]... [--embed MODEL]

mirror.py describes both files. Recall is the share of the topic's pages found within the budget. F1
compares the pages judged on topic with the labelled ones, among those fetched. With `--given labels`,
the 20 pages that `review` would offer after a first crawl get their true labels, the crawl is made
again, and those pages are left out of the F1.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

import numpy as np
from mirror import Mirror

from scenthound.core.focus.features import Pages
from scenthound.core.focus.labels import most_instructive
from scenthound.core.focus.relevance import ON_TOPIC, PageModel
from scenthound.plugins.lab.replay.simulation import simulate
from scenthound.settings import settings_from

GIVEN = ("keywords", "description", "examples", "examples-alone", "labels")
LABELS, DOUBTFUL_PAGES = 20, 200


def settings_for(mirror, topic, start, given="keywords", **more):
    has_words = given != "examples-alone"
    return settings_from(
        {
            "seeds": topic[start],
            "topic": topic["description"] * has_words,
            "keywords": dict.fromkeys(topic["keywords"] * (has_words and given != "description"), 1),
            "examples": topic["examples"] if given.startswith("examples") else [],
            "scope": "any",
            "max_pages": topic.get("budget", 2 * size_of(mirror, topic)),
        }
        | more
    )


def size_of(mirror, topic):
    return topic.get("reachable") or len(mirror.wanted(topic))


def terms_of(mirror, settings, urls):
    model = PageModel.of(settings)
    return [model.judge(url, mirror.recording.answer(url).document).terms for url in urls]


def reviewed(mirror, settings):
    """The addresses that `review` would offer after a crawl."""
    live = [step for step in simulate(mirror.recording, settings).steps if step.is_live]
    doubtful = sorted(live, key=lambda step: abs(step.relevance - ON_TOPIC))[:DOUBTFUL_PAGES]
    pages = Pages.unpack(terms_of(mirror, settings, [step.url for step in doubtful]))
    chosen = most_instructive(pages, np.array([step.relevance for step in doubtful]), LABELS)
    return [doubtful[at].url for at in chosen]


def measure(mirror, topic, start, given="keywords", **more):
    """The recall and the F1 of one crawl."""
    wanted, settings = mirror.wanted(topic), settings_for(mirror, topic, start, given, **more)
    labelled = reviewed(mirror, settings) if given == "labels" else []
    labels = {url: mirror.page(url) in wanted for url in labelled}
    steps = simulate(mirror.recording, settings, labels=labels).steps
    found = wanted & {mirror.page(step.url) for step in steps if step.outcome == "fetched"}
    told = set(map(mirror.page, labels))
    kept, right = {mirror.page(step.url) for step in steps if step.relevance >= ON_TOPIC} - told, found - told
    return len(found) / size_of(mirror, topic), 2 * len(kept & right) / (len(kept) + len(right) or 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("topics", type=Path)
    parser.add_argument("--start", choices=["near", "far"], default="near")
    parser.add_argument("--given", choices=GIVEN, action="append", help="repeat it for more tables")
    parser.add_argument("--strategy", default="learned")
    parser.add_argument("--embed")
    args = parser.parse_args()
    mirror, topics = Mirror(args.mirror), json.loads(args.topics.read_text("utf-8"))
    for given in args.given or ["keywords"]:
        print(f"{'given ' + given:24} recall    F1")
        results = []
        for topic in topics:
            results.append(
                measure(mirror, topic, args.start, given, strategy=args.strategy, embed=args.embed)
            )
            print(f"{topic['name']:24} {results[-1][0]:6.2f} {results[-1][1]:5.2f}", flush=True)
        print(f"{'mean':24} {mean(r for r, _ in results):6.3f} {mean(f for _, f in results):5.3f}")


if __name__ == "__main__":
    main()
