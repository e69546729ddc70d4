"""A collection's settings, and their bounds.

The manual describes each by the help of its option, or else by the comment on its line.
"""

import difflib
import os
import re
import reprlib
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from msgspec import Meta, inspect

from scenthound.core.suppression import ENTRY_PATTERN
from scenthound.core.urls import from_typed
from scenthound.errors import ScenthoundError

FILE_NAME = "scenthound.toml"
MAX_SETTING = 10**15  # no count or span is this large, and it keeps infinity and overflow out
MAX_REGION_RULES = 100
MAX_WEIGHT = 100  # of a keyword. A larger number is more likely part of it, as in ISO:9001.

Reach = Literal["prefix", "host", "domain", "any"]
Count = Annotated[int, Meta(ge=0, le=MAX_SETTING)]
Seconds = Annotated[float, Meta(ge=0, le=MAX_SETTING)]
Entry = Annotated[str, Meta(pattern=ENTRY_PATTERN)]
HostSelectors = dict[Literal["keep", "drop"], str | tuple[str, ...]]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each field is a key of `scenthound.toml` and a keyword of `Collection.create` and `crawl`."""

    # Where to start
    seeds: tuple[str, ...] = ()  # the addresses that the crawl begins with

    # What is wanted
    topic: str = ""
    keywords: dict[str, Weight] = {}
    examples: tuple[str, ...] = ()
    counterexamples: tuple[str, ...] = ()
    vocabulary: str | None = None
    embed: str | None = None
    languages: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    selectors: dict[str, HostSelectors] = {}  # `keep` and `drop` for a host and its subdomains
    preset: str | None = None
    fields: dict[str, str] = {}  # records of your own: a CSS selector for each field
    each: str | None = None  # the selector of what has one set of `fields`
    key: tuple[str, ...] = ()  # the `fields` that identify an entry
    institutions: str | None = None
    words: str | None = None
    names: str | None = None
    ror: str | None = None
    seed_countries: tuple[str, ...] = ()
    strategy: str = "learned"
    explore: Share = 0.5  # the greatest share of requests that the learned order gives to little-tried hosts

    # Where to go
    scope: Reach = "domain"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    blocked_hosts: tuple[str, ...] = ()  # never requested, nor are their subdomains
    forgotten: tuple[Entry, ...] = ()  # kept by `forget`: salted hashes of what is never requested again
    extra_hops: Count = 0
    trap_pages: Annotated[int, Meta(ge=1, le=MAX_SETTING)] = 60
    searxng: str | None = None
    forms: bool = False
    render: Literal["never", "auto", "always"] = "never"
    browser: str | None = None  # the path of Chromium, Chrome or Edge

    # When to stop
    max_pages: Count | None = None
    max_pages_per_host: Count | None = None
    max_depth: Count | None = None
    max_time: Seconds | None = None
    min_harvest: Share | None = None
    rank_share: Share | None = None

    # How to ask
    delay: Annotated[float, Meta(ge=0, le=86_400)] = 1.0
    per_host: Annotated[int, Meta(ge=1, le=64)] = 1
    concurrency: Annotated[int, Meta(ge=1, le=4096)] = 256
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30.0
    max_bytes: Annotated[int, Meta(ge=1024, le=2**30)] = 32 * 2**20
    agent: str | None = None
    contact: str | None = None
    cookies: str | None = None
    credentials: str | None = None
    allow_private: bool = False
    guarded_urls: tuple[
        str, ...
    ] = ()  # kept by the web app: its seeds and examples, which may not be private

    # How to keep it fresh: at most one of the first three
    requests_a_day: Annotated[int, Meta(ge=1, le=MAX_SETTING)] | None = None
    freshness: Annotated[float, Meta(gt=0, lt=1)] | None = None
    interval: Annotated[float, Meta(gt=0, le=MAX_SETTING)] | None = None
    hours: str | None = None
    grow: bool = False  # a refresh shares its budget with the links and queries that the crawl left waiting
    layers: Annotated[tuple[Literal["text", "images", "layout"], ...], Meta(min_length=1)] = ("text",)
    image_hashes: bool = False

    # Your own code
    plugins: tuple[str, ...] = ()
    classifier: str | None = None

    # Where the work is done and kept
    processes: Annotated[int, Meta(ge=0, le=256)] | None = None
    database: str | None = None
    archive: str | None = None
    regions: Annotated[
        dict[str, str], Meta(max_length=MAX_REGION_RULES)
    ] = {}  # the region for each host pattern
    lease: Annotated[float, Meta(ge=1, le=3600)] = 30.0  # seconds of silence, after which a worker is dead

    @property
    def has_topic(self) -> bool:
        return bool(self.topic or self.keywords or self.examples or self.languages or self.has_preset)

    @property
    def has_preset(self) -> bool:
        """Whether pages are turned into records, and judged by them."""
        return bool(self.preset or self.fields)

    @property
    def may_sign_in(self) -> bool:
        """Whether these settings or the environment give credentials for any site."""
        variables = (f"SCENTHOUND_{name}" for name in ("COOKIES", "CREDENTIALS", "USER", "HEADERS", "FORM"))
        return bool(self.cookies or self.credentials) or any(map(os.environ.get, variables))

    @property
    def given_urls(self) -> list[str]:
        """The addresses that the user typed, which may be private."""
        guarded = set(self.guarded_urls)
        urls = (*self.seeds, *filter(is_url, (*self.examples, *self.counterexamples)))
        return [url for url in urls if url not in guarded]

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """These settings with some replaced. None puts a setting back to its default."""
        return settings_from(msgspec.structs.asdict(self) | dict(changes))

    def to_toml(self) -> str:
        import tomlkit

        return tomlkit.dumps(msgspec.to_builtins(self))


def is_url(example: str) -> bool:
    return example.lower().startswith(("http://", "https://"))


def name_of(key: str) -> str:
    """`Max-Pages` is as good a key as `max_pages`."""
    return re.sub("[- ]", "_", key.strip(" -").lower())


def settings_from(values: Mapping[str, Any]) -> Settings:
    """Check values that came from a person."""
    values = {name_of(key): value for key, value in values.items()}
    for key in values.keys() - set(Settings.__struct_fields__):
        close = difflib.get_close_matches(key, Settings.__struct_fields__, n=1)
        advice = f"Did you mean {close[0]}?" if close else "See `scenthound crawl --help`."
        raise ScenthoundError(f"There is no setting called {key!r}. {advice}")
    try:
        given = {key: value for key, value in values.items() if value is not None}
        settings = msgspec.convert(given, Settings, strict=False)
    except msgspec.ValidationError as error:
        key = re.split(r"\W", str(error).rpartition("`$.")[2])[0]
        raise ScenthoundError(
            f"The setting {key} cannot be {reprlib.repr(values[key])}. Give {accepted_by(key)}."
        ) from None
    for pattern in (*settings.include, *settings.exclude):
        _check_pattern(pattern)
    _check_selectors(settings)
    seeds = {seed: from_typed(seed) for seed in settings.seeds}
    if bad := [repr(seed) for seed, url in seeds.items() if url is None]:
        raise ScenthoundError(
            f"These seeds are not http(s) addresses: {', '.join(bad)}. Correct or remove them."
        )
    return msgspec.structs.replace(settings, seeds=tuple(dict.fromkeys(seeds.values())))


def settings_from_toml(text: str) -> Settings:
    """The reverse of `Settings.to_toml`."""
    return settings_from(tomllib.loads(text))


def accepted_by(name: str) -> str:
    """The values that a setting takes, in words."""
    return _in_words(inspect.type_info(get_type_hints(Settings, include_extras=True)[name]))


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=(first, *_)):
            return _in_words(first)
        case inspect.LiteralType(values=(*others, last)):
            return f"{', '.join(map(str, others))} or {last}"
        case inspect.IntType() | inspect.FloatType():
            number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            least = f"from {kind.ge:,}" if kind.gt is None else f"above {kind.gt:,}"
            if kind.le == MAX_SETTING:
                return f"{number} {least}"
            return f"{number} {least} " + (
                f"up to {kind.le:,}" if kind.lt is None else f"and below {kind.lt:,}"
            )
        case inspect.BoolType():
            return "true or false"
        case inspect.VarTupleType(item_type=item):
            return f"a list of {_in_words(item)}"
        case inspect.DictType(value_type=value, max_length=most):
            return f"a table of {f'at most {most} ' if most else ''}names, each with {_in_words(value)}"
    return "text"


def _check_selectors(settings: Settings) -> None:
    for host in settings.selectors:
        if not re.fullmatch(r"[^\s/*]+", host):
            raise ScenthoundError(f"Selectors are given by host, such as example.org, and not by {host!r}.")
    given = [
        settings.keep,
        settings.drop,
        *(each for own in settings.selectors.values() for each in own.values()),
    ]
    for selector in (one for each in given for one in ([each] if isinstance(each, str) else each)):
        from scenthound.core.dom import Element

        try:
            Element("div").select(selector)
        except ValueError as error:
            raise ScenthoundError(
                f"{error}. Write a selector such as 'article .content' or '#ads'."
            ) from None


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ScenthoundError(
            f"The pattern {pattern!r} is not a regular expression: {error}. "
            "Write .* for any text, and put a backslash before a bracket, ? or + that stands for itself."
        ) from None
