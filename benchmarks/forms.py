"""Score the form judge in ten folds by site, time the finder, and with --train write the shipped weights.

    python benchmarks/forms.py forms.jsonl.zst [--train] [--errors]

The data is Formasaurus's labelled forms, one JSON object a line: `domain`, `fold`, `type` and `html`.
Training needs scikit-learn.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from scenthound.core import dom
from scenthound.plugins.forms.classifier import Ruling, classify, features
from scenthound.plugins.forms.find import find_forms
from scenthound.plugins.forms.model import Form

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

WEIGHTS = Path(__file__).parents[1] / "src/scenthound/plugins/forms/weights.json"
CREDIT = (
    "Trained by benchmarks/forms.py on the labelled forms of Formasaurus 0.10.0, "
    "copyright 2015 Mikhail Korobov and contributors, MIT licence."
)
MIN_FORMS = 3  # that must have a feature
MIN_WEIGHT = 0.02


def train(examples: list[tuple[Form, bool]]) -> dict[str, float]:
    seen = [features(form) for form, _ in examples]
    counts = Counter(feature for found in seen for feature in found)
    vectorizer = DictVectorizer()
    # A whole feature counts for more than one of the many overlapping pieces of a word.
    scale = {feature: 0.3 if ":" in feature else 1.0 for feature, n in counts.items() if n >= MIN_FORMS}
    matrix = vectorizer.fit_transform([{f: scale[f] for f in found if f in scale} for found in seen])
    model = LogisticRegression(C=5, fit_intercept=False, max_iter=1000)
    model.fit(matrix, [is_search for _, is_search in examples])
    weights = {f: w * scale[f] for f, w in zip(vectorizer.feature_names_, model.coef_[0], strict=True)}
    return {feature: round(float(w), 3) for feature, w in weights.items() if abs(w) >= MIN_WEIGHT}


def microseconds(markup: str) -> float:
    tree, began = dom.parse(markup), time.process_time()
    for _ in range(2000):
        find_forms(tree, "https://example.org/")
    return (time.process_time() - began) / 2000 * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--errors", action="store_true", help="list the forms judged wrongly")
    args = parser.parse_args()
    with zstd.open(args.data, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        row["form"] = next(iter(find_forms(dom.parse(row["html"]), "https://example.org/")), None)
    usable = [row for row in rows if row["form"]]

    verdicts: Counter[tuple[str, str]] = Counter()
    for fold in range(10):
        weights = train([(row["form"], row["type"] == "search") for row in usable if row["fold"] != fold])
        for row in (row for row in rows if row["fold"] == fold):
            kind = row["type"] if row["type"] in ("search", "other") else "does something"
            judgement = classify(row["form"], weights) if row["form"] else None
            verdicts[kind, judgement.verdict if judgement else Ruling.OTHER] += 1
            if (
                args.errors
                and kind != "other"
                and bool(judgement and judgement.permits()) != (kind == "search")
            ):
                print(row["id"], row["type"], judgement and judgement.reasons)
    for kind in ("search", "does something", "other"):
        counts = {ruling.value: verdicts[kind, ruling] for ruling in Ruling}
        sent, total = counts[Ruling.SEARCH] + counts[Ruling.PROBE], sum(counts.values())
        print(f"{kind}: {sent} of {total} would be sent ({sent / total:.3f}) {counts}")

    page = '<div class="entry"><p>Some text and <a href="/page">a link</a>.</p></div>' * 300
    box = '<form action="/search"><input name="q" placeholder="Search"><button>Go</button></form>'
    print(
        f"find_forms: {microseconds(page):.1f} µs without forms, {microseconds(box + page):.0f} µs with one"
    )
    if args.train:
        weights = train([(row["form"], row["type"] == "search") for row in usable])
        model = json.dumps({"credit": CREDIT, "weights": weights}, ensure_ascii=False, indent=0)
        WEIGHTS.write_text(f"{model}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
