"""`scenthound compare`, `train` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show_json, show_table
from scenthound.cli.help import STUDY

if TYPE_CHECKING:
    from scenthound.plugins.lab.comparison import Comparison

app = Commands()

_FEATURES_SHOWN = 12


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Topic = Annotated[list[str] | None, _option("TEXT", "What the wanted pages are about. It can be repeated.")]
Keywords = Annotated[list[str] | None, _option("WORDS[:WEIGHT]", "A keyword of the topic.", "--keyword")]
Labels = Annotated[Path | None, _option("FILE", "A table of addresses and labels, or a list of wanted ones.")]
Wanted = Annotated[list[str] | None, _option("LABEL", "A wanted label, unless the file says yes and no.")]


@app.command(
    section=STUDY, rank=10, epilog="Example: scenthound compare birds --labels labels.csv --plot orders.svg"
)
def compare(
    sources: Annotated[
        list[Path], typer.Argument(metavar="DIR | WARC...", help="What to replay.", show_default=False)
    ],
    strategy: Annotated[list[str] | None, _option("NAME", "An order to run (default: all).")] = None,
    topic: Topic = None,
    keywords: Keywords = None,
    seed: Annotated[list[str] | None, _option("URL", "Where to start (default: the collection's).")] = None,
    seed_files: Annotated[
        list[Path] | None, _option("FILE", "A set of seeds. Repeat it for more sets.", "--seeds")
    ] = None,
    seed_sets: Annotated[
        int | None, _option("N", "The seeds, then sets drawn from the wanted pages: 3 in all by default.")
    ] = None,
    max_pages: Annotated[int | None, _option("N", "The budget (default: twice the wanted pages).")] = None,
    scope: Annotated[str | None, _option("KIND", "As in crawl; any for WARC files.")] = None,
    labels: Labels = None,
    wanted: Wanted = None,
    output: Annotated[Path | None, _option("FILE", "Write the table as CSV.", "--output", "-o")] = None,
    plot: Annotated[Path | None, _option("FILE", "Write a plot: .svg, .png or .pdf.")] = None,
    json: Json = False,
) -> None:
    """Run several crawl orders on one topic and budget, by replay and without a request."""
    from scenthound.core.inputs import read_seeds
    from scenthound.plugins.lab.comparing import compare

    sets = [*([seed] if seed else []), *map(read_seeds, seed_files or ())]
    if sets[1:] and seed_sets is not None:
        raise typer.BadParameter("Give several sets with --seeds, or their number, but not both.")
    found = compare(
        sources,
        strategy or (),
        labels=labels,
        wanted=wanted or (),
        seed_sets=sets if sets[1:] else 3 if seed_sets is None else seed_sets,
        csv=output,
        plot=plot,
        on_progress=lambda order: say(f"Replaying {order}"),
        **_given(topic=topic, keywords=keywords, seeds=sets and sets[0], max_pages=max_pages, scope=scope),
    )
    if json:
        show_json(found.results)
    else:
        _show_comparison(found)
    _explain_comparison(found)


def _show_comparison(found: "Comparison") -> None:
    def share(mean: float, spread: float) -> str:
        return f"{mean:.3f} ± {spread:.3f}" if found.seed_sets[1:] else f"{mean:.3f}"

    rows = (
        (
            each.order,
            share(each.harvest, each.harvest_spread),
            share(each.recall, each.recall_spread),
            share(each.rank, each.rank_spread),
            round(each.requests),
            f"{each.cpu_ms:.2f}",
            round(each.lacked),
        )
        for each in found.results
    )
    show_table(("Order", "Harvest", "Recall", "Rank covered", "Requests", "CPU ms", "Lacked"), rows)


def _explain_comparison(found: "Comparison") -> None:
    say(
        f"Means over {counted(len(found.seed_sets), 'seed set')}, on a budget of {found.budget:,}. "
        f"The seeds lead to {counted(found.pages, 'recorded page')}, {found.wanted:,} of them wanted."
    )
    if found.is_judged_by_labels:
        say(
            f"Judged by your labels. Of the wanted URLs, the recording lacks {found.wanted_lacked:,}, "
            f"and no link leads to {found.wanted_unreachable:,} more."
        )
    else:
        say("The judge is our own model, which favours the orders that use it. Give --labels for a fair one.")
    if any(each.lacked for each in found.results):
        say("Lacked: URLs that an order wanted and the recording does not have. They cost no request.")


@app.command(section=STUDY, rank=20, epilog="Example: scenthound train birds --labels labels.csv --use svm")
def train(
    folder: Dir,
    labels: Labels = None,
    wanted: Wanted = None,
    genetic: Annotated[
        bool, typer.Option("--genetic", help="Select tag-and-term features with a genetic algorithm.")
    ] = False,
    use: Annotated[
        str | None,
        _option("NAME", "Let this one judge pages and guide the crawl, or built-in."),
    ] = None,
    json: Json = False,
) -> None:
    """Fit the classic page classifiers to the examples and labels, and cross-validate them."""
    study, use = opened(folder).study, use and use.strip().lower()
    if use == "built-in":
        study.use_built_in()
        say("The built-in model judges the pages again.")
        return
    found = study.train(labels=labels, wanted=wanted or (), genetic=genetic, use=use)
    if json:
        show_json(found.results)
    else:
        rows = ((q.classifier, f"{q.precision:.3f}", f"{q.recall:.3f}", f"{q.f1:.3f}") for q in found.results)
        show_table(("Classifier", "Precision", "Recall", "F1"), rows)
    absent = f"; {found.left_out:,} more labelled pages are not in the collection" if found.left_out else ""
    say(f"Cross-validated on {found.wanted:,} wanted and {found.unwanted:,} unwanted pages{absent}.")
    if found.features:
        shown = ", ".join(found.features[:_FEATURES_SHOWN])
        say(f"Kept {counted(len(found.features), 'feature')}: {shown} ...")
    best = max(found.results, key=lambda quality: quality.f1).classifier
    if use:
        say(f"{use} has judged the stored pages, and guides the crawl from now on.")
    elif best != "built-in":
        say(f"To let the best one guide the crawl, repeat the command with: --use {best}")


@app.command(section=STUDY, rank=30, epilog="Example: scenthound report birds -o birds.html")
def report(
    folder: Dir,
    output: Annotated[
        Path | None, _option("FILE", "Where to write it (default: report.html in DIR).", "--output", "-o")
    ] = None,
    promote: Annotated[
        bool,
        typer.Option("--promote", help="Also put the best hubs' waiting links first in the queue."),
    ] = False,
) -> None:
    """Write one HTML page with plots of the harvest, the best hubs and authorities, and the clusters."""
    study, path = opened(folder).study, output or folder / "report.html"
    study.report(path)
    say(f"Wrote {path}.")
    if promote:
        say(f"Promoted {counted(study.promote(), 'link')}. Go on: {command('crawl', folder)}")


def _given(**settings: object) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value not in (None, [])}
