"""`scenthound crawl`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli import completion
from scenthound.cli.app import Dir, app, command, counted, opened, say
from scenthound.cli.help import Command
from scenthound.cli.watching import watching
from scenthound.errors import ScenthoundError

if TYPE_CHECKING:
    from scenthound.collection import Collection
    from scenthound.core.reports.status import Progress, Status


def _option(
    panel: str, metavar: str | None, help: str, *names: str, values: Callable[[], list[str]] | None = None
) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False, autocompletion=values
    )


_want, _who, _go, _stop, _ask, _run = (
    partial(_option, panel)
    for panel in (
        "What to find",
        "For --preset researchers",
        "Where to go",
        "When to stop",
        "How to ask",
        "Where to run",
    )
)
Text = str | None
Texts = list[str] | None
Number = int | None
Flag = bool | None


class _CrawlCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let `--retry` take any number of words, which Typer's options cannot."""
        spread, is_retry = [], False
        for word in args:
            is_retry = word == "--retry" or (is_retry and not word.startswith("-") and "/" not in word)
            spread.append(f"--retry={word.removeprefix('--retry')}" if is_retry else word)
        return super().parse_args(ctx, spread)


@app.command(
    cls=_CrawlCommand,
    epilog="""scenthound crawl birds example.org --topic "birds, nests" --max-pages 200
scenthound crawl birds --max-pages 1000
scenthound crawl manual example.org/docs/ --scope prefix""",
)
def crawl(
    context: typer.Context,
    folder: Dir,
    urls: Annotated[
        Texts, typer.Argument(metavar="[URL]...", help="Seeds: where to start.", show_default=False)
    ] = None,
    topic: Annotated[
        Text, _want("TEXT", "What the wanted pages are about. With no topic, all are wanted.")
    ] = None,
    keywords: Annotated[
        Texts,
        _want("WORDS[:WEIGHT]", "A keyword; give three or more. A negative weight repels.", "--keyword"),
    ] = None,
    keyword_file: Annotated[
        Path | None, _want("FILE", "A list or table of keywords and weights.", "--keywords")
    ] = None,
    examples: Annotated[Texts, _want("URL|PATH", "A wanted page, or a folder of them.", "--example")] = None,
    counterexamples: Annotated[
        Texts, _want("URL|PATH", "An unwanted page, or a folder of them.", "--counterexample")
    ] = None,
    vocabulary: Annotated[Text, _want("FILE", "Synonyms and related terms: a list, SKOS or OWL.")] = None,
    languages: Annotated[
        Texts, _want("CODE", "Want only pages in this language, such as de.", "--language")
    ] = None,
    embed: Annotated[
        Text, _want("MODEL", "A sentence model, by hub name or folder, for link scores.")
    ] = None,
    keep: Annotated[Texts, _want("CSS", "Where a page's main text is. Stored pages are read again.")] = None,
    drop: Annotated[Texts, _want("CSS", "What is no part of a page's text, and never a change.")] = None,
    preset: Annotated[Text, _want("NAME", "Collect records: researchers, reviews or forum.")] = None,
    institutions: Annotated[Text, _who("FILE", "A table of more institutions.")] = None,
    words: Annotated[Text, _who("FILE", "More titles, cues and weights, in TOML.")] = None,
    names: Annotated[Text, _who("FILE", "Names whose links are fetched first.")] = None,
    ror: Annotated[Text, _who("FILE", "A ROR data dump, as ZIP or JSON.")] = None,
    strategy: Annotated[
        Text,
        _want(
            "NAME",
            "The crawl order: learned (default), breadth-first or a published one.",
            values=completion.strategies,
        ),
    ] = None,
    seed_file: Annotated[
        Path | None, _go("FILE", "Seeds as text, CSV or a bookmarks export.", "--seeds")
    ] = None,
    seed_countries: Annotated[
        Texts, _who("COUNTRY", "Start from this country's universities in the --ror dump.", "--seeds-in")
    ] = None,
    scope: Annotated[
        Text,
        _go(
            "KIND",
            "Stay in a seed's prefix, host or domain (default), or go to any.",
            values=completion.scopes,
        ),
    ] = None,
    include: Annotated[Texts, _go("REGEX", "Follow only URLs that match one of these.")] = None,
    exclude: Annotated[Texts, _go("REGEX", "Never request URLs that match.")] = None,
    countries: Annotated[
        Texts, _go("CODE", "Keep to this country's domains, such as in.", "--country")
    ] = None,
    extra_hops: Annotated[Number, _go("N", "Follow this many links beyond the scope.")] = None,
    trap_pages: Annotated[
        Number, _go("N", "Leave a calendar or the like after N pages that say nothing new (default 60).")
    ] = None,
    searxng: Annotated[
        Text, _go("URL", "When good links run out, ask this SearXNG instance for more.")
    ] = None,
    forms: Annotated[
        Flag, _go(None, "Ask search forms for the pages behind them.", "--forms/--no-forms")
    ] = None,
    render: Annotated[
        Text,
        _go(
            "WHEN",
            "Run pages' scripts in Chromium: never (default), auto or always.",
            values=completion.renderings,
        ),
    ] = None,
    max_pages: Annotated[
        Number, _stop("N", "Requests in all runs together, robots.txt and examples aside.")
    ] = None,
    max_pages_per_host: Annotated[Number, _stop("N", "Requests to one host.")] = None,
    max_depth: Annotated[Number, _stop("N", "Links from a seed, which has depth 0.")] = None,
    max_time: Annotated[Text, _stop("SPAN", "Time for each run, such as 90s or 2h.")] = None,
    min_harvest: Annotated[
        Text, _stop("SHARE", "Stop when less than this share of recent requests is on topic.")
    ] = None,
    rank_share: Annotated[
        Text, _stop("SHARE", "Stop when this share of the seeds' PageRank is sure to be held.")
    ] = None,
    delay: Annotated[
        Text, _ask("SECONDS", "Pause between requests to a host (default 1). 0 lifts all our own pauses.")
    ] = None,
    per_host: Annotated[Number, _ask("N", "Requests to one host at once (default 1).")] = None,
    concurrency: Annotated[Number, _ask("N", "Requests at once, for each worker (default 256).")] = None,
    timeout: Annotated[Text, _ask("SECONDS", "Total time for one request (default 30).")] = None,
    max_bytes: Annotated[Number, _ask("N", "Size of one body, unpacked (default 32 MiB).")] = None,
    contact: Annotated[Text, _ask("TEXT", "Your e-mail address or page, for the agent string.")] = None,
    agent: Annotated[Text, _ask("TEXT", "Another agent string, or mobile.")] = None,
    cookies: Annotated[Text, _ask("FILE", "Cookies exported from a browser.")] = None,
    credentials: Annotated[Text, _ask("FILE", "Headers, passwords or a sign-in form, by host.")] = None,
    allow_private: Annotated[
        Flag, _ask(None, "Follow links to private addresses.", "--allow-private/--no-allow-private")
    ] = None,
    plugins: Annotated[Texts, _run("MODULE", "A plugin, by import path or entry point.", "--plugin")] = None,
    classifier: Annotated[
        Text, _want("MODULE:NAME", "Your own function from a page to its relevance.")
    ] = None,
    processes: Annotated[
        Number, _run("N", "Processes that read pages (default: one a core; 0 for none).")
    ] = None,
    database: Annotated[Text, _run("URL", "Keep the state in PostgreSQL.")] = None,
    archive: Annotated[
        Text, _run("URL", "Keep the archive at an fsspec address, such as s3://bucket/birds.")
    ] = None,
    cluster: Annotated[
        Text, _run("local|ADDRESS", "Run the workers on Ray, for this run. Needs PostgreSQL.")
    ] = None,
    workers: Annotated[
        Number, _run("N", "How many (default: one a node). 0 leaves it to `scenthound worker`.")
    ] = None,
    retry: Annotated[
        Texts,
        _option(
            "Options",
            "[REASON...]",
            "Ask again for what failed or was left out: all of it, or for reasons such as 404 or trap.",
        ),
    ] = None,
    reset: Annotated[
        Texts,
        _option(
            "Options",
            "SETTING",
            "Put a saved setting back to its default, such as max-pages.",
            values=completion.settings,
        ),
    ] = None,
) -> None:
    """Start a crawl, or go on with one. Options are saved with the collection, and the same command resumes.

    An option that is followed by ... can be repeated. Given in a later run, it replaces the saved list,
    but seeds are added.
    """
    from scenthound.collection import Collection
    from scenthound.core import inputs
    from scenthound.settings import FILE_NAME, Settings, name_of

    _check_arguments(folder, urls or [], has_seeds=bool(urls or seed_file or seed_countries), topic=topic)
    # Each option that is named after a setting is that setting.
    given = {name: value for name, value in context.params.items() if name in Settings.__struct_fields__}
    given = {name: value for name, value in given.items() if value not in (None, (), [])}
    given["seeds"] = [*(urls or ()), *(inputs.read_seeds(seed_file) if seed_file else ())]
    if keyword_file:
        given["keywords"] = inputs.read_keywords(keyword_file) | dict(
            map(inputs.parse_keyword, keywords or ())
        )
    given = dict.fromkeys(map(name_of, reset or ())) | given

    if (folder / FILE_NAME).exists():
        collection = opened(folder)
    else:  # examples are saved only once they have been read
        collection = Collection.create(
            folder, **{name: given.pop(name) for name in list(given) if "examples" not in name}
        )
    status, is_idle = _watch(
        collection,
        retry=[*filter(None, retry or ())] or bool(retry),
        cluster=cluster,
        workers=workers,
        **given,
    )
    _summarise(collection, status, is_idle=is_idle)


def _watch(collection: "Collection", **options: Any) -> tuple["Status", bool]:
    """Crawl, and also say whether no request was made."""
    is_idle = True

    def on_progress(progress: "Progress") -> None:
        nonlocal is_idle
        is_idle &= not progress.run_requests
        show_progress(progress)

    try:
        with watching(collection) as show_progress:
            return collection.crawl(on_progress=on_progress, **options), is_idle
    except KeyboardInterrupt:
        return collection.status(), is_idle


def _check_arguments(folder: Path, urls: list[str], *, has_seeds: bool, topic: str | None) -> None:
    """Name the two commonest slips: a forgotten DIR, and a topic without its quotes."""
    is_address = folder.parts[:1] in (("http:",), ("https:",))
    if is_address or not (has_seeds or folder.exists()):
        raise ScenthoundError(
            f"{'The first argument is the folder' if is_address else f'There is no collection at {folder}'}. "
            f"Start one with a folder and then the seeds: {command('crawl', 'birds', 'example.org')}"
        )
    if topic and (words := [url for url in urls if url.strip(",").isalpha() and url != "localhost"]):
        quoted = " ".join((topic, *words))
        raise ScenthoundError(
            f'{words[0]!r} is not a web address. If it is of the topic, write: --topic "{quoted}"'
        )


def _summarise(collection: "Collection", status: "Status", *, is_idle: bool) -> None:
    from scenthound.cli.status import tell_troubles
    from scenthound.core.frontier.runs import Stop

    folder, settings = collection.path, collection.settings
    say(f"Stopped because {status.stopped_because or Stop.ASKED}.")
    if is_idle and status.stopped_because == Stop.MAX_PAGES:
        say("No page was requested: --max-pages counts the requests of all runs.")
    elif is_idle and status.stopped_because == Stop.DRY and status.pages:
        say(f"No page was requested. To look for changes: {command('refresh', folder, '--all')}")
    share = f", {status.on_topic:,} on topic ({status.harvest:.0%})" if settings.has_topic else ""
    cost = f"from {counted(status.requests, 'request')}; {status.waiting:,} waiting"
    say(f"{counted(status.pages, 'page')}{share}, {cost}.")
    tell_troubles(status, say)
    if status.stopped_because == Stop.MAX_PAGES:
        say(f"Go on:  {command('crawl', folder, '--max-pages', max(2 * status.requests, 100))}")
    elif status.waiting and status.stopped_because != Stop.DRY:
        say(f"Go on:  {command('crawl', folder)}")
    elif status.errors:
        say(f"Retry:  {command('crawl', folder, '--retry')}")
    if settings.has_preset:
        say(f"Next:   {command('people' if settings.preset == 'researchers' else 'records', folder)}")
    elif status.pages:
        say(f"Next:   {command('search', folder, 'WORDS')}")
        say(f"        {command('export', folder, '-o', 'pages.jsonl')}")
