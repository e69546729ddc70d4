"""How much of a topic does a crawl find on a small budget? Replayed over a mirror of labelled sites.

    python benchmarks/focus.py MIRROR TOPICS.json [--start near|far] [--given WHAT]... [--labels N]

mirror.py describes both files. Recall is the share of the topic's pages found within the budget. F1
compares the pages judged on topic with the labelled ones, among those fetched. With `--labels`, so many
pages of the crawl get their true labels, each chosen as `review` would after the one before. The further
columns are then the F1 of the same pages, that of the unlabelled ones alone, and the recall of a new crawl.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from mirror import Mirror

from scenthound.core.focus.relevance import ON_TOPIC, PageModel
from scenthound.plugins.lab.replay.simulation import simulate
from scenthound.settings import settings_from

GIVEN = ("keywords", "description", "examples", "examples-alone")


def settings_for(mirror, topic, start, given="keywords", **more):
    has_words = given != "examples-alone"
    return settings_from(
        {
            "seeds": mirror.home_pages() if topic[start] == ["*"] else topic[start],
            "topic": topic["description"] * has_words,
            "keywords": dict.fromkeys(topic.get("keywords", []) * (has_words and given != "description"), 1),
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
    return [model.judge(url, mirror.recording.get(url).document).terms for url in urls]


def f1_of(kept, right):
    return 2 * len(kept & right) / (len(kept) + len(right) or 1)


def reviewed(mirror, settings, urls, wanted, count):
    """Return the labels that `review` gathers, and the pages that are then on topic."""
    model, labels = PageModel.of(settings), {}
    pages = dict(zip(urls, terms_of(mirror, settings, urls), strict=True))
    while True:
        free = [url for url in urls if url not in labels]
        packed = [pages[url] for url in free]
        relevances = model.trained(packed, {pages[url]: said for url, said in labels.items()}).relevances(
            packed
        )
        if len(labels) == count or not free:
            judged = dict(zip(free, relevances >= ON_TOPIC, strict=True)) | labels
            return labels, {mirror.page(url) for url, is_kept in judged.items() if is_kept}
        asked = free[abs(relevances - ON_TOPIC).argmin()]
        labels[asked] = mirror.page(asked) in wanted


def measure(mirror, topic, start, given="keywords", labels=0, **more):
    """Return the recall and the F1 of one crawl, and with labels the further columns."""
    wanted, settings = mirror.wanted(topic), settings_for(mirror, topic, start, given, **more)

    def found_in(steps):
        return wanted & {mirror.page(step.url) for step in steps if step.outcome == "fetched"}

    steps = simulate(mirror.recording, settings).steps
    found, kept = found_in(steps), {mirror.page(step.url) for step in steps if step.relevance >= ON_TOPIC}
    figures = (len(found) / size_of(mirror, topic), f1_of(kept, found))
    if not labels:
        return figures
    said, kept = reviewed(mirror, settings, [step.url for step in steps if step.is_live], wanted, labels)
    told, again = (
        set(map(mirror.page, said)),
        found_in(simulate(mirror.recording, settings, labels=said).steps),
    )
    return *figures, f1_of(kept, found), f1_of(kept - told, found - told), len(again) / size_of(mirror, topic)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("topics", type=Path)
    parser.add_argument("--start", choices=["near", "far"], default="near")
    parser.add_argument("--given", choices=GIVEN, action="append", help="repeat it for more tables")
    parser.add_argument("--labels", type=int, default=0)
    parser.add_argument("--held-out", action="store_true", help="only the topics that are marked so")
    parser.add_argument("--strategy", default="learned")
    parser.add_argument("--embed")
    args = parser.parse_args()
    mirror, topics = Mirror(args.mirror), json.loads(args.topics.read_text("utf-8"))
    for given in args.given or ["keywords"]:
        print(f"{'given ' + given:24} recall     F1", "  after others  again" * bool(args.labels))
        results = []
        for topic in (each for each in topics if each.get("held_out") or not args.held_out):
            more = {"strategy": args.strategy, "embed": args.embed}
            results.append(measure(mirror, topic, args.start, given, args.labels, **more))
            print(f"{topic['name']:24}", *(f"{each:6.2f}" for each in results[-1]), flush=True)
        print(f"{'mean':24}", *(f"{mean(column):6.3f}" for column in zip(*results, strict=True)))


if __name__ == "__main__":
    main()
