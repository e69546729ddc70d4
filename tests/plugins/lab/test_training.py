import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from scenthound import Sample, ScenthoundError
from scenthound.core.focus.trained import Trained, features_of
from scenthound.plugins.lab import fitting
from tests.crawling import page, paths, prose


def noisy_pages(count, signal):
    draw = np.random.default_rng(0)
    is_wanted = np.arange(count) % 2 == 0
    return [
        Counter(f"w{n}" for n in draw.integers(200, size=30) + signal * each) for each in is_wanted
    ], is_wanted


def test_the_stored_arrays_answer_as_scikit_learn_does():
    pages, is_wanted = noisy_pages(120, signal=30)
    fitted = fitting.fit(pages[:80], is_wanted[:80], is_genetic=False)
    vectors = np.array([fitted["tree"].vector(each) for each in pages])
    for name, theirs in {
        "logistic": LogisticRegression(C=10),
        "tree": DecisionTreeClassifier(max_depth=5, class_weight="balanced", random_state=0),
        "neighbours": KNeighborsClassifier(metric="cosine", weights=lambda distances: 1 - distances),
    }.items():
        expected = theirs.fit(vectors[:80], is_wanted[:80]).predict_proba(vectors[80:])[:, 1]
        stored = Trained.from_bytes(fitted[name].to_bytes())
        assert [stored.relevance(vector) for vector in vectors[80:]] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("is_genetic", [False, True])
def test_cross_validation_finds_no_skill_in_noise(is_genetic):
    pages, is_wanted = noisy_pages(100, signal=0)
    for verdicts in fitting.cross_validate(pages, is_wanted, is_genetic=is_genetic).values():
        assert (verdicts == is_wanted).mean() < 0.68


def test_genetic_selection_finds_a_word_that_tells_only_in_a_heading():
    is_wanted = np.arange(60) % 2 == 0
    samples = [
        Sample(
            "http://a.example/", "", f"syllabus {prose(n, 20)}", {"heading" if each else "anchor": "syllabus"}
        )
        for n, each in enumerate(is_wanted)
    ]
    fitted = fitting.fit([features_of(each, with_tags=True) for each in samples], is_wanted, is_genetic=True)
    assert {"heading:syllabus", "anchor:syllabus"} & set(fitted["svm"].features)
    assert len(fitted["svm"].features) < 200
    assert [fitted["ensemble"](each) >= 0.5 for each in samples] == is_wanted.tolist()


def test_a_chosen_classifier_judges_old_and_new_pages_until_it_is_dismissed(aviary, collect, labels):
    collection = collect(aviary.url(), topic="birds, nest", strategy="breadth-first")
    collection.crawl(max_pages=35)
    found = collection.study.train(labels=labels, wanted=["no"], use="svm")  # against the topic
    assert [each.classifier for each in found.results] == ["built-in", *fitting.NAMES]
    assert found.wanted + found.unwanted + found.left_out == 120
    assert found.results[2].f1 > 0.85
    assert not any("birds" in path for path in paths(collection))

    aviary.log.clear()
    collection.crawl(max_pages=65, strategy="best-first", processes=1)
    assert (
        set(paths(collection)) & set(aviary.requested)
        == {p for p in aviary.requested if "trains" in p}
        != set()
    )

    collection.study.use_built_in()
    assert paths(collection)
    assert all("birds" in path for path in paths(collection))


def test_examples_are_trained_on_and_too_few_get_a_clear_message(collect, serve, tmp_path):
    for name, says in {"good": "birds nest eggs", "bad": "railway wagons"}.items():
        (tmp_path / name).mkdir()
        for number in range(4):
            (tmp_path / name / f"{number}.html").write_text(page(f"{name}{number}", says=f"{says} " * 20))
    collection = collect(serve().url())
    with pytest.raises(ScenthoundError, match="too few labels: 0 wanted and 0 unwanted"):
        collection.study.train()
    collection.configure(examples=[tmp_path / "good"])
    with pytest.raises(ScenthoundError, match="Only one class is labelled: 4 wanted"):
        collection.study.train()
    collection.configure(counterexamples=[tmp_path / "bad"])
    found = collection.study.train(genetic=True)
    assert (found.wanted, found.unwanted, found.results[1].f1) == (4, 4, 1)
    with pytest.raises(ScenthoundError, match="no classifier 'forest'"):
        collection.study.train(use="forest")


def test_a_users_own_classifier_needs_no_topic(aviary, collect):
    collection = collect(aviary.url(), processes=2)
    collection.crawl(
        classifier=lambda sample: "feathers" in sample.text and "bird" in sample.tags["anchor"], max_pages=45
    )
    assert paths(collection) == sorted(path for path in aviary.requested if "birds" in path)
    assert len(paths(collection)) > 20  # by chance, 15


def test_a_crawl_imports_no_scikit_learn_even_with_a_trained_classifier(aviary, collect, labels):
    collection = collect(aviary.url(), topic="birds")
    collection.crawl(max_pages=20, strategy="breadth-first")
    collection.study.train(labels=labels, use="ensemble")
    script = (
        "import sys, scenthound.cli; print(scenthound.Collection(sys.argv[1]).crawl(max_pages=25).requests,"
        "*{'sklearn', 'scipy', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, collection.path], text=True).split() == [
        "25"
    ]
