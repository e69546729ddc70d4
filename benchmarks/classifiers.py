"""The F1 of each page classifier on labelled mirrors, as a Markdown table.

    python benchmarks/classifiers.py --web MIRROR TOPICS.json [--web ...]

For each topic, the classifiers learn from 20 wanted and 20 unwanted pages, drawn from a default crawl,
and judge that crawl's other pages. The built-in model also has the topic's words and the unlabelled
pages, as it does in use. A figure is the mean over a mirror's topics.
"""

import argparse
import json
import random
from pathlib import Path
from statistics import mean

import numpy as np
from focus import settings_for, terms_of
from mirror import Mirror
from sklearn.metrics import f1_score

from scenthound.core.engine.sampling import sample_of
from scenthound.core.focus.relevance import ON_TOPIC, PageModel
from scenthound.core.focus.trained import features_of
from scenthound.plugins.lab import fitting
from scenthound.plugins.lab.replay.simulation import simulate

LABELS = 20  # of each class


def relevances(mirror, settings, labels, others):
    """What each classifier says of the other pages."""
    terms, marked = terms_of(mirror, settings, others), terms_of(mirror, settings, labels)
    for name, marks in (("no labels", {}), ("labels", dict(zip(marked, labels.values(), strict=True)))):
        model = PageModel.of(settings).trained(terms, marks)
        yield f"built-in, {name}", model.relevances(terms)
    samples = [sample_of(mirror.answer(url), settings.max_bytes) for url in (*labels, *others)]
    for is_genetic in (False, True):
        pages = [features_of(sample, with_tags=is_genetic) for sample in samples]
        fitted = fitting.fit(pages[: len(labels)], np.array(list(labels.values())), is_genetic=is_genetic)
        vectors = [fitted[fitting.ENSEMBLE].vector(page) for page in pages[len(labels) :]]
        for name, classifier in fitted.items():
            yield name + ", genetic" * is_genetic, np.array(list(map(classifier.relevance, vectors)))


def f1s(mirror, topic):
    wanted, settings = mirror.wanted(topic), settings_for(mirror, topic, "near")
    steps = simulate(mirror.recording, settings).steps
    truth = {step.url: mirror.page(step.url) in wanted for step in steps if step.is_live}
    draw, labels = random.Random(0), {}
    for side in (True, False):
        labels |= dict.fromkeys(draw.sample([url for url in truth if truth[url] == side], LABELS), side)
    others = [url for url in truth if url not in labels]
    return {
        name: f1_score([truth[url] for url in others], said >= ON_TOPIC)
        for name, said in relevances(mirror, settings, labels, others)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", nargs=2, type=Path, action="append", required=True)
    columns = {}
    for path, topics in parser.parse_args().web:
        mirror = Mirror(path)
        rows = [f1s(mirror, topic) for topic in json.loads(topics.read_text("utf-8"))]
        columns[path.name] = {name: mean(row[name] for row in rows) for name in rows[0]}
    print(f"|Classifier|{'|'.join(columns)}|\n|---|{'--:|' * len(columns)}")
    for name in next(iter(columns.values())):
        print(f"|{name}|{'|'.join(f'{column[name]:.2f}' for column in columns.values())}|")


if __name__ == "__main__":
    main()
