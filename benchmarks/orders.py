"""The recall of every crawl order on labelled mirrors, as a Markdown table and a plot.

    python benchmarks/orders.py --web MIRROR TOPICS.json [--web ...] [--start near|far] [--plot FILE.svg]

Mirrors, topics and budgets are described in mirror.py. A figure is the mean over a mirror's topics.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from focus import measure
from mirror import Mirror

from scenthound.core.focus.strategies import strategies
from scenthound.plugins.lab import plots


def recalls(path, topics, start):
    mirror = Mirror(path)
    return {
        name: mean(measure(mirror, topic, start, strategy=name)[0] for topic in topics)
        for name in strategies()
    }


def draw(figure, columns):
    for axes, (web, column) in zip(
        figure.subplots(1, len(columns), sharey=True, squeeze=False)[0], columns.items(), strict=True
    ):
        colours = [plots.ACCENT if name == "learned" else plots.MUTED for name in column]
        axes.bar_label(axes.barh(list(column), list(column.values()), color=colours), fmt="%.2f", padding=3)
        axes.set(
            title=web, xlabel="Recall", xlim=(0, 1.15), xticks=(0, 0.5, 1), ylim=(len(column) - 0.4, -0.6)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", nargs=2, type=Path, action="append", required=True)
    parser.add_argument("--start", choices=["near", "far"], default="near")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    columns = {
        mirror.name: recalls(mirror, json.loads(topics.read_text("utf-8")), args.start)
        for mirror, topics in args.web
    }
    print(f"|Order|{'|'.join(columns)}|\n|---|{'--:|' * len(columns)}")
    for name in strategies():
        print(f"|`{name}`|{'|'.join(f'{column[name]:.2f}' for column in columns.values())}|")
    if args.plot:
        args.plot.write_bytes(plots.image(lambda figure: draw(figure, columns), (9, 3.6)))


if __name__ == "__main__":
    main()
