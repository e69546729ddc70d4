"""`scenthound label`, `scenthound review` and `scenthound harvest`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show, show_json, show_table
from scenthound.cli.help import STEER
from scenthound.errors import ScenthoundError

if TYPE_CHECKING:
    from scenthound.plugins.review.api import Question, Teaching

app = Commands()

_PAGE = 500


@app.command(section=STEER, rank=50, epilog="Example: scenthound label birds example.org/terns --yes")
def label(
    folder: Dir,
    urls: Annotated[list[str] | None, typer.Argument(metavar="[URL]...", show_default=False)] = None,
    yes: Annotated[bool, typer.Option("--yes", help="The page is wanted.")] = False,
    no: Annotated[bool, typer.Option("--no", help="The page is not wanted.")] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Take its label back.")] = False,
    json: Json = False,
) -> None:
    """Mark stored pages as wanted or not, also during a crawl. With no URL, list the labels."""
    collection = opened(folder)
    teaching = collection.teaching
    if yes + no + forget != bool(urls):
        raise ScenthoundError(
            "Give a URL with one of --yes, --no and --forget, or neither to list the labels."
        )
    if not urls:
        _list(teaching, json=json)
        return
    before = collection.status().on_topic
    for url in urls:
        if forget:
            teaching.unlabel(url)
        else:
            teaching.label(url, yes)
    say(f"The model is retrained: {counted(collection.status().on_topic, 'page')} on topic, from {before:,}.")


def _list(teaching: "Teaching", *, json: bool) -> None:
    labels = [each for at in range(0, teaching.label_count(), _PAGE) for each in teaching.labels(_PAGE, at)]
    if json:
        show_json(labels)
    elif labels:
        rows = (("yes" if each.is_wanted else "no", each.url, each.title) for each in labels)
        show_table(("Wanted", "Page", "Title"), rows)
    else:
        say("No page has a label yet. `scenthound review` offers some.")


@app.command(section=STEER, rank=40, epilog="Example: scenthound review birds --limit 20")
def review(
    folder: Dir,
    limit: Annotated[int, typer.Option(metavar="N", help="How many pages to offer.")] = 10,
    json: Json = False,
) -> None:
    """Offer the pages whose labels would teach the most. In a terminal, ask about each."""
    teaching = opened(folder).teaching
    questions = teaching.review(limit)
    if json:
        show_json(questions)
    elif not questions:
        say("No page is left to label.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _ask(teaching, len(questions))
    else:
        for question in questions:
            _show(question)
        say(f"Label one with: {command('label', folder, 'URL', '--yes')} (or --no)")


def _ask(teaching: "Teaching", count: int) -> None:
    """Each answer retrains the model, so the next page is chosen after it."""
    skipped: set[str] = set()
    for _ in range(count):
        question = next((each for each in teaching.review(len(skipped) + 1) if each.id not in skipped), None)
        if not question:
            return
        _show(question)
        answer = typer.prompt("Wanted? [y]es, [n]o, [s]kip, [q]uit", default="s").strip().lower()[:1]
        if answer == "q":
            return
        if answer in ("y", "n"):
            teaching.label(question.url, answer == "y")
        else:
            skipped.add(question.id)


def _show(question: "Question") -> None:
    show(f"{question.title} (relevance {question.relevance:.2f})\n{question.url}\n{question.excerpt}\n")


@app.command(section=STEER, rank=30, epilog="Example: scenthound harvest birds")
def harvest(folder: Dir, json: Json = False) -> None:
    """Show what requests brought over time, by depth and by host, and whether the crawl still pays."""
    found = opened(folder).teaching.harvest()
    if json:
        show_json([found])
        return
    for heading, groups in (("Period", found.over_time), ("Depth", found.by_depth), ("Host", found.by_host)):
        if groups:
            rows = ((each.name, each.requests, each.on_topic, f"{each.harvest:7.0%}") for each in groups)
            show_table((heading, "Requests", "On topic", "Harvest"), rows)
            show()
    show(found.verdict)
