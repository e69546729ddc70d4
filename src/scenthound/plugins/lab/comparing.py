"""Comparing crawl orders on a recorded web."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from scenthound.core.engine.configuring import plain_values
from scenthound.core.files.atomic import atomic
from scenthound.core.files.rows import write_rows
from scenthound.core.focus.order import Order
from scenthound.core.focus.strategies import order_for, strategies
from scenthound.core.folder import Folder
from scenthound.core.inputs import parse_seeds
from scenthound.errors import ScenthoundError, require_extra
from scenthound.plugins.lab import comparison
from scenthound.plugins.lab.comparison import Comparison
from scenthound.plugins.lab.labels import read_labels
from scenthound.plugins.lab.replay.recording import Recording
from scenthound.plugins.lab.survey import Survey
from scenthound.settings import Settings

MAX_SEED_SETS = 100

StrPath = str | os.PathLike[str]


def compare(
    source: StrPath | Iterable[StrPath],
    orders: Iterable[str] | Mapping[str, Callable[[], Order]] = (),
    *,
    labels: StrPath | None = None,
    wanted: Sequence[str] = (),
    seed_sets: int | Iterable[Iterable[str]] = 3,
    csv: StrPath | None = None,
    plot: StrPath | None = None,
    on_progress: Callable[[str], object] | None = None,
    **settings: Any,
) -> Comparison:
    """Replay a collection or WARC files under several crawl orders. Nothing is requested or changed.

    `orders` are names, by default all, or a mapping from names to what makes an `Order`. `labels` is a file
    that says which pages are wanted, and `wanted` names its wanted labels unless they are yes and no.
    `seed_sets` lists the sets, or is their number: the seeds, and then sets drawn from the wanted pages.
    `on_progress` is given each order's name as its replays begin.
    `settings`, such as `topic`, `seeds` and `max_pages`, replace those of a collection.
    """
    paths = [
        Path(each).expanduser() for each in ([source] if isinstance(source, str | os.PathLike) else source)
    ]
    given_sets = [] if isinstance(seed_sets, int) else [tuple(parse_seeds(each)) for each in seed_sets]
    count = seed_sets if isinstance(seed_sets, int) else len(given_sets)
    if not 1 <= count <= MAX_SEED_SETS:
        raise ScenthoundError(f"There cannot be {count} seed sets. Ask for 1 to {MAX_SEED_SETS}.")
    if given_sets:
        settings["seeds"] = [seed for each in given_sets for seed in each]
    draw = _plotter(plot) if plot else None
    folder = Folder(paths[0]) if len(paths) == 1 and paths[0].is_dir() else None
    # A collection's own budget would let every order fetch all of it.
    base = folder.settings().changed({"max_pages": None}) if folder else Settings(scope="any")
    chosen = base.changed(plain_values(settings))
    makers = _makers(orders, chosen)
    judge = read_labels(Path(labels), wanted) if labels else None
    if not chosen.seeds:
        raise ScenthoundError("A replay needs somewhere to start. Give --seed URL, or a file with --seeds.")
    try:
        recording = Recording.of_collection(folder) if folder else Recording.of_warcs(paths)
        survey = _surveyed(recording, chosen, judge)
        drawn = comparison.drawn_seeds(survey, sets=count - 1, size=len(chosen.seeds))
        sets = given_sets or [chosen.seeds, *drawn]
        found = comparison.run(recording, survey, chosen, makers, sets, on_progress)
    finally:
        if folder:
            folder.close()
    if csv:
        write_rows(map(asdict, found.results), Path(csv), "csv")
    if draw:
        draw(found)
    return found


def _makers(
    orders: Iterable[str] | Mapping[str, Callable[[], Order]], settings: Settings
) -> Mapping[str, Callable[[], Order]]:
    if isinstance(orders, Mapping):
        return orders
    names = [orders] if isinstance(orders, str) else list(orders) or strategies(settings.plugins)
    makers = {name: partial(order_for, settings.changed({"strategy": name})) for name in names}
    for make in makers.values():
        make()  # a wrong name is refused before the long work
    return makers


def _surveyed(recording: Recording, settings: Settings, labels: Mapping[str, bool] | None) -> Survey:
    survey = Survey(recording, settings, labels)
    if not survey.graph.size:
        raise ScenthoundError(
            f"The recording has no page for {settings.seeds[0]} or any other seed. Give seeds that it holds."
        )
    if not survey.wanted:
        advice = "Check the labels' addresses" if survey.has_labels else "Give more keywords, or --labels"
        raise ScenthoundError(
            f"None of the {survey.graph.size:,} pages that the seeds lead to is wanted. {advice}."
        )
    return survey


def _plotter(path: StrPath) -> Callable[[Comparison], None]:
    require_extra("learn", "matplotlib", needed_for="A plot")
    from scenthound.plugins.lab import plots

    format = Path(path).suffix.lower()[1:]
    if format not in plots.FORMATS:
        raise ScenthoundError(
            f"The name {path} does not tell the plot's format. End it in .svg, .png or .pdf."
        )

    def draw(found: Comparison) -> None:
        with atomic(Path(path)) as file:
            file.write(plots.comparison(found, format))

    return draw
