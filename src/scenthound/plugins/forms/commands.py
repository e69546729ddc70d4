"""`scenthound forms`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scenthound.cli.app import Commands, Dir, Json, command, counted, opened, say, show, show_json, show_table
from scenthound.cli.help import STEER
from scenthound.errors import ScenthoundError

if TYPE_CHECKING:
    from scenthound.plugins.forms.api import FormDetail, FormField, FormListing

app = Commands()

_ONE, _MANY = "For one form", "For the list"
_SHOWN_VALUES = 5
_SHOWN_CHARS = 500  # of a request


@app.command(
    section=STEER,
    rank=60,
    epilog="Example: scenthound forms birds 3fa9 --allow --value county=Kent --value county=Essex",
)
def forms(
    folder: Dir,
    key: Annotated[
        str | None, typer.Argument(metavar="[KEY]", help="A form from the list. Its first letters will do.")
    ] = None,
    allowed: Annotated[
        bool | None,
        typer.Option(
            "--allow/--deny", help="Have it sent, or never.", show_default=False, rich_help_panel=_ONE
        ),
    ] = None,
    value: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=VALUE",
            help="A value to ask with. Repeat it for more; FIELD= lets the crawler choose again.",
            rich_help_panel=_ONE,
        ),
    ] = None,
    max_queries: Annotated[
        int | None, typer.Option(metavar="N", help="The most queries to ask it.", rich_help_panel=_ONE)
    ] = None,
    host: Annotated[
        str | None,
        typer.Option("--host", metavar="HOST", help="Only those sent to this host.", rich_help_panel=_MANY),
    ] = None,
    verdict: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="search, probe, ask, other or vetoed.", rich_help_panel=_MANY),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many to list.", rich_help_panel=_MANY)] = 100,
    offset: Annotated[
        int, typer.Option(metavar="N", help="How many to pass over.", rich_help_panel=_MANY)
    ] = 0,
    json: Json = False,
) -> None:
    """List, allow, deny or fill in search forms. Sends nothing."""
    collection = opened(folder)
    is_changed = allowed is not None or bool(value) or max_queries is not None
    if key is None:
        if is_changed:
            raise ScenthoundError(f"Say which form, by a key from: {command('forms', folder)}")
        listing = collection.forms.list(host=host, verdict=verdict, limit=limit, offset=offset)
        if json:
            show_json(listing.forms)
        elif listing.forms:
            _show_listing(folder, listing, offset)
        else:
            say("No form fits those options." if host or verdict or offset else "The crawl has met no form.")
        return
    # Allowing comes last, so that a running crawl sends nothing before the rest is in place.
    if allowed is False:
        collection.forms.deny(key)
    for field, values in _by_field(value or []).items():
        collection.forms.give(key, field, values)
    if max_queries is not None:
        collection.forms.limit(key, max_queries)
    if allowed:
        collection.forms.allow(key)
    detail = collection.forms.show(key)
    show_json([detail]) if json else _show_form(detail)
    if is_changed and allowed is not False:
        say(f"Saved. Forms are sent by: {command('crawl', folder, '--forms')}")


def _by_field(pairs: list[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for pair in pairs:
        field, equals, value = pair.partition("=")
        if not equals:
            raise ScenthoundError(f"{pair!r} names no field. Write --value FIELD=VALUE.")
        given.setdefault(field.strip(), []).append(value)
    return given


def _show_listing(folder: Path, listing: "FormListing", offset: int) -> None:
    for form in listing.forms:
        names = [field.name for field in form.fields if field.name and field.type != "hidden"]
        spent = f"; {counted(form.records, 'record')} from {counted(form.requests, 'request')}"
        show(f"{form.key}  {form.method} {form.action}  ({_some(names)})")
        show(f"{'':14}{form.verdict}: {form.reasons[0]}\n{'':14}{form.state}{spent if form.requests else ''}")
    if (shown := offset + len(listing.forms)) < listing.total:
        say(f"{listing.total - shown:,} more: add --offset {shown}")
    say(f"To see what one would be sent: {command('forms', folder, listing.forms[0].key)}")


def _show_form(detail: "FormDetail") -> None:
    form = detail.form
    show(f"Form:     {form.key}  {form.method} {form.action}\nFound on: {form.found_on}")
    show(f"Verdict:  {form.verdict}: {'; '.join(form.reasons)}")
    show(f"State:    {form.state}{' (you allowed it)' if form.allowed else ''}")
    show(
        f"Yield:    {counted(form.records, 'record')} from {counted(form.requests, 'request')}; "
        f"{form.queries:,} of at most {form.query_limit:,} queries\n"
    )
    rows = ((field.name, field.type, field.role, field.label, _values(field)) for field in form.fields)
    show_table(("Field", "Type", "Role", "Label", "Values"), rows)
    if detail.best_queries:
        show()
        best = detail.best_queries[:_SHOWN_VALUES]
        show_table(("Best queries", "Requests", "Records"), ((q.query, q.requests, q.records) for q in best))
    if detail.would_send:
        show("\nWould be sent next:")
    for each in detail.would_send:
        show(f"  {each.method} {each.url}  {' '.join(each.body.split())[:_SHOWN_CHARS]}".rstrip())


def _values(field: "FormField") -> str:
    return f"yours: {_some(field.given)}" if field.given else _some([each for each in field.options if each])


def _some(values: list[str]) -> str:
    return ", ".join(values[:_SHOWN_VALUES]) + ", ..." * (len(values) > _SHOWN_VALUES)
