"""Does a topic in English find the chapters of a manual in another language? Replayed over a mirror.

    python benchmarks/translated.py MIRROR MODEL [--language de-DE]...

The mirror (see mirror.py) holds the Debian Administrator's Handbook, from Debian's package debian-handbook,
under debian-handbook.info/browse. A topic is one chapter, and its budget three requests for each of its
pages. Pages that the translators left in English count as neither wanted nor found.
"""

import argparse
from pathlib import Path
from statistics import mean

from focus import f1_of
from mirror import Mirror

from scenthound.core.focus.relevance import ON_TOPIC
from scenthound.plugins.lab.replay.simulation import simulate
from scenthound.settings import settings_from

HANDBOOK = "https://debian-handbook.info/browse/"
CHAPTERS = {
    6: "how to install and update software packages",
    10: "setting up gateways, VPNs and name servers for a network",
    11: "running servers for mail, the web and shared files",
    13: "a graphical desktop and its everyday applications",
    14: "how to keep a machine safe from attackers",
}


def chapters_of(mirror):
    """Return the file names of each chapter's pages, by the numbers in their English titles."""
    chapters = {}
    for url in mirror.recording.get(f"{HANDBOOK}en-US/index.html").document.targets:
        if url.startswith(f"{HANDBOOK}en-US/") and (document := mirror.recording.get(url).document):
            number = document.title.removeprefix("Chapter").strip().partition(".")[0]
            chapters.setdefault(number, set()).add(url.rpartition("/")[2])
    return chapters


def measure(mirror, edition, topic, names, model):
    def is_translated(url):
        document = mirror.recording.get(url).document
        return document and document.language != "en"

    wanted = set(filter(is_translated, (f"{HANDBOOK}{edition}/{name}" for name in names)))
    given = {"seeds": [f"{HANDBOOK}{edition}/index.html"], "topic": topic, "scope": "prefix", "embed": model}
    steps = simulate(mirror.recording, settings_from(given), budget=3 * len(names)).steps
    found = wanted & {step.url for step in steps}
    kept = {step.url for step in steps if step.relevance >= ON_TOPIC and is_translated(step.url)}
    return (len(found) / len(wanted), f1_of(kept, found)) if wanted else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("model", help="a multilingual sentence model, as --embed takes it")
    parser.add_argument("--language", action="append")
    args = parser.parse_args()
    mirror = Mirror(args.mirror)
    chapters = chapters_of(mirror)
    print("edition  model  recall    F1")
    for edition in args.language or ["de-DE", "ru-RU", "ja-JP"]:
        for model in (None, args.model):
            results = (
                measure(mirror, edition, topic, chapters[str(n)], model) for n, topic in CHAPTERS.items()
            )
            recall, f1 = map(mean, zip(*filter(None, results), strict=True))
            print(f"{edition:8} {'yes' if model else 'no':6} {recall:6.2f} {f1:5.2f}", flush=True)


if __name__ == "__main__":
    main()
