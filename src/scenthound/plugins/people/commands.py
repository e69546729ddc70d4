"""`scenthound people`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show, show_json, show_table
from scenthound.cli.help import USE
from scenthound.errors import ScenthoundError
from scenthound.plugins.export.commands import say_written
from scenthound.plugins.records.commands import SHOWN, Limit, Offset, Output, Words, shortened

if TYPE_CHECKING:
    from scenthound.plugins.people.api import Found, People
    from scenthound.plugins.people.facts import Person

app = Commands()


def _filter(help: str, metavar: str = "WORDS") -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Filters", show_default=False)


def _edit(help: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="One person", show_default=False)


Text = str | None


@app.command(
    section=USE, rank=40, epilog="Example: scenthound people directory --tied-to IN --abroad -o people.csv"
)
def people(
    context: typer.Context,
    folder: Dir,
    words: Words = None,
    tied_to: Annotated[
        Text, _filter("Their own page states a degree, post or origin there.", "COUNTRY")
    ] = None,
    abroad: Annotated[
        bool, typer.Option("--abroad", help="They now work outside that country.", rich_help_panel="Filters")
    ] = False,
    name: Annotated[Text, _filter("In their name.")] = None,
    field: Annotated[Text, _filter("In their department or interests.")] = None,
    institution: Annotated[Text, _filter("Where they work.")] = None,
    country: Annotated[Text, _filter("Of their present post, as a code or a name.", "COUNTRY")] = None,
    title: Annotated[Text, _filter("In their job title.")] = None,
    studied_at: Annotated[Text, _filter("Where they took a degree.")] = None,
    count_by: Annotated[
        Text,
        typer.Option(
            metavar="FACET", help="name, field, institution, country, title, studied-at or tied-to."
        ),
    ] = None,
    person: Annotated[Text, _edit("Show this person, with the evidence.", "ID")] = None,
    corrections: Annotated[
        list[str] | None, _edit("Correct a field of --person. FIELD alone undoes it.", "FIELD=VALUE", "--set")
    ] = None,
    ties: Annotated[
        list[str] | None,
        _edit("Accept or reject a tie of --person. COUNTRY alone undoes it.", "COUNTRY=yes|no", "--tie"),
    ] = None,
    doubtful: Annotated[
        bool, typer.Option("--doubtful", help="Show the ties that wait for review, with their quotes.")
    ] = False,
    remove: Annotated[Text, _edit("Remove this person and their pages for good.", "ID")] = None,
    with_mentions: Annotated[
        bool,
        typer.Option(
            "--with-mentions",
            help="With --remove, forget the pages that name them too.",
            rich_help_panel="One person",
        ),
    ] = False,
    output: Output = None,
    limit: Limit = None,
    offset: Offset = 0,
    json: Json = False,
) -> None:
    """Search, count, export and correct the directory of researchers."""
    names = ("tied_to", "abroad", "name", "field", "institution", "country", "title", "studied_at")
    filters, text = {each: context.params[each] for each in names}, " ".join(words or ())
    if sum(map(bool, (remove, person, count_by, output, doubtful))) > 1:
        raise ScenthoundError(
            "--remove, --person, --count-by, --doubtful and -o each do one thing. Give one at a time."
        )
    if (corrections or ties) and not person:
        raise ScenthoundError(f"{'--tie' if ties else '--set'} needs somebody to correct. Add --person ID.")
    if with_mentions and not remove:
        raise ScenthoundError("--with-mentions needs somebody to remove. Add --remove ID.")
    directory = opened(folder).people
    limit = SHOWN if limit is None and not json else limit
    if remove:
        _remove(directory, folder, remove, with_mentions=with_mentions)
    elif person:
        verdicts = {country: _verdict(typed) for country, typed in _parsed(ties or []).items()}
        one = directory.correct(person, **_parsed(corrections or []))
        for country, is_tied in verdicts.items():
            one = directory.review(person, country, is_tied)
        show_json([one]) if json else _show_person(one)
    elif doubtful:
        waiting = directory.doubtful(text, limit=limit, offset=offset, **filters)
        show_json(waiting) if json else _show_doubtful(waiting, folder)
    elif count_by:
        _show_counts(count_by, directory.counts(count_by, text, **filters)[offset:][:limit], json=json)
    elif output:
        say_written(counted(directory.export(output, text, **filters), "researcher"), output)
    else:
        _show_people(directory, text, filters | {"limit": limit, "offset": offset}, json=json)


def _remove(directory: "People", folder: Path, id: str, *, with_mentions: bool) -> None:
    mentions = directory.mentions(id)
    if mentions:
        say(f"{directory.get(id).name} is also named on {counted(len(mentions), 'other page')}:")
        say("\n".join(f"  {url}" for url in mentions))
        with_mentions = with_mentions or (sys.stdin.isatty() and typer.confirm("Forget those too?", err=True))
    gone = directory.remove(id, with_mentions=with_mentions)
    say(f"Removed {gone.name}. These pages are forgotten, and will not be fetched again:")
    say("\n".join(f"  {url}" for url in (*gone.urls, *(mentions if with_mentions else ()))))
    if mentions and not with_mentions:
        say(f"The pages that name them are kept. To erase one, run: {command('forget', folder, mentions[0])}")


def _parsed(corrections: list[str]) -> dict[str, str | None]:
    parts = (each.partition("=") for each in corrections)
    return {field.strip().lower(): value if equals else None for field, equals, value in parts}


def _verdict(typed: str | None) -> bool | None:
    if typed is not None and typed.strip().lower() not in ("yes", "no"):
        raise ScenthoundError(
            f"A tie is accepted or rejected, and {typed!r} is neither. Write IN=yes or IN=no."
        )
    return None if typed is None else typed.strip().lower() == "yes"


def _show_doubtful(found: "Found", folder: Path) -> None:
    for person in found:
        show(f"{person.id}  {person.name}")
        for tie in person.evidence:
            show(f"  {tie.confidence:.2f}  {tie}")
    for person in found.people[:1]:
        accept = command(
            "people", folder, "--person", person.id, "--tie", f"{person.evidence[0].country}=yes"
        )
        say(f"{len(found):,} of {found.total:,}. To list a tie, run: {accept}")
    if not found:
        say("No tie waits for review.")


def _show_counts(facet: str, counts: list[tuple[str, int]], *, json: bool) -> None:
    if json:
        show_json({facet.replace("-", "_"): value, "people": count} for value, count in counts)
    else:
        show_table((facet.replace("-", " ").capitalize(), "People"), counts)


def _show_people(directory: "People", text: str, wanted: dict[str, Any], *, json: bool) -> None:
    found = directory.search(text, **wanted)
    if json:
        show_json(found)
        return
    columns = ("id", "name", "title", "institution", "country")
    if found:
        rows = ([shortened(getattr(each, column)) for column in columns] for each in found)
        show_table([column.capitalize() for column in columns], rows)
    say(f"{len(found):,} of {found.total:,}. See one with --person ID." if found.total else "Nobody matches.")
    if waiting := directory.doubtful(text, **wanted).total:
        say(f"{counted(waiting, 'researcher')} may have unlisted ties. Review them with --doubtful.")


def _show_person(person: "Person") -> None:
    lines = [
        *(
            (name, getattr(person, name))
            for name in ("name", "title", "department", "institution", "country")
        ),
        ("email", person.email),
        ("interests", "; ".join(person.interests)),
        *(("degree", str(degree)) for degree in person.degrees),
        *(("page", url) for url in person.urls),
        *(("tie", str(tie)) for tie in person.evidence),
    ]
    for label, value in lines:
        if value:
            show(f"{label:12} {value}")
