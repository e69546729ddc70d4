"""The experiment's tables and its plot."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

COLUMNS = {
    "Up to date": "fresh",
    "Hidden records": "records",
    "Stale": "stale",
    "Requests": "requests",
    "Wasted": "wasted",
    "Repeated": "repeated",
    "Hosts": "hosts",
    "Seconds": "seconds",
}

Arms = dict[str, list[dict]]


def report(results: Path, plot: Path | None) -> None:
    budgets: dict[int, Arms] = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, results.read_text().splitlines()):
        budgets[row["trial"]["budget"]][row["trial"]["arm"]].append(row | row["weeks"][-1])
    for budget, arms in sorted(budgets.items()):
        rows = next(iter(arms.values()))
        print(f"\n{budget} requests a week; {len(rows)} trials; {_mean(rows, 'there'):.0f} pages on topic\n")
        print("|Crawler|", "|".join(COLUMNS), "|\n", "|---" * (len(COLUMNS) + 1), "|", sep="")
        for arm, rows in arms.items():
            cells = [f"{_mean(rows, key):,.0f}" for key in COLUMNS.values()]
            cells[0] += f" ({min(row['fresh'] for row in rows)} to {max(row['fresh'] for row in rows)})"
            print(f"|{arm}|{'|'.join(cells)}|")
    if plot:
        plot.write_bytes(_plot(dict(sorted(budgets.items())), plot.suffix[1:]))


def _mean(rows: list[dict], key: str) -> float:
    return mean(row[key] for row in rows)


def _plot(budgets: dict[int, Arms], format: str) -> bytes:
    from scenthound.plugins.lab.plots import image

    def draw(figure) -> None:
        panels = figure.subplots(1, len(budgets), sharey=True, squeeze=False)[0]
        for panel, (budget, arms) in zip(panels, budgets.items(), strict=True):
            for arm, rows in arms.items():
                weeks = list(zip(*(row["weeks"] for row in rows), strict=True))
                fresh = [_mean(week, "fresh") for week in weeks]
                panel.plot(
                    range(1, len(weeks) + 1), fresh, label=arm, linewidth=3 if arm == "combined" else 1.3
                )
            there = [_mean(week, "there") for week in weeks]
            panel.plot(range(1, len(weeks) + 1), there, ":", color="grey", label="all that there is")
            panel.set(title=f"{budget} requests a week", xlabel="Week")
        panels[0].set(ylabel="On-topic pages held and up to date", ylim=(0, None))
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")

    return image(draw, (9, 3.6), format)
