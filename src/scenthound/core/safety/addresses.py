"""Take an address apart into the pieces that may hold a command, and tell commands from names."""

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from scenthound.core.safety.wording import any_of, plain

MAX_PARTS = 40  # path steps, and parameters, that are read

_PAIRS = re.compile(r"[&;?]")
_SUFFIX = re.compile(r"\.([A-Za-z]\w{0,5})$")
_SCRIPTS = frozenset(
    {"php", "php3", "asp", "aspx", "ashx", "jsp", "jspa", "do", "action", "cgi", "pl", "cfm"}
)
_PAGES = _SCRIPTS | {"", "htm", "html", "json"}
_FILES = frozenset({"pdf", "txt", "js", "mjs", "css", "jpg", "jpeg", "png", "gif", "svg", "webp"})
_ID = re.compile(r"\d+|[\w%-]*[a-z]\.\d+|\d+-[^\W\d][\w%-]*|(?=[a-f-]*\d)[0-9a-f-]{12,}|[A-Z]+-\d+")
_DATE = re.compile(r"/(?:19|20)\d\d(?:/[01]?\d(?:/[0-3]?\d)?)?/$")
_RANDOM = re.compile(r"(?![a-z_-]+$)[\w+/\\=:.|-]{8,}")
_SPECIAL_PAGE = re.compile(r"sp[eé][cz]ial\w*:", re.IGNORECASE)  # a wiki's tools, among its articles

# The step after one of these is a title, and anywhere below the second kind a step is the name of something.
_TITLES = any_of(
    r"wiki tags? tagged topics? categor(?:y|ies) blog news words? dictionary define glossary terms? search",
    r"products? display",
)
_REFERENCE = any_of(
    r"docs? documentation reference ref manual man\d? help hilfe aide ayuda faq kb guides? tutorials? learn",
    r"commands functions methods library stdlib blob blame tree raw browser branch trunk",
)

# Parameters that tell a script which of its jobs to do.
COMMAND_PARAMETER = any_of(
    r"(?:\w+\s|sub|ve|fuse)?action act ac a sa do op operation cmd command task mode method func function",
    r"event step route r aktion akcja accion acao azione actie",
)
# Parameters that hold a title, a query or a sort key, which may be any word.
NAMING_PARAMETER = any_of(
    r"title id n name slug q s k?w query search\w* \w+\s(?:query|search) keywords? words? terms? text tags?",
    r"cat(?:egory)? topic type sort\w* order\w* by filter\w* folder tab status state ref from",
    r"source path file return\s?\w* redirect\s?\w* next destination target page(?:name)? p view",
)
_ROUTING_PARAMETER = any_of(r"page p view")
_ANTI_FORGERY = any_of(
    r".*(?:nonce|[cx]srf).* sesskey sectok sesc form\s?(?:hash|key|token) my\spost\skey",
    r"(?:atl|authenticity|security|challenge|request\s?verification)\s?token",
)
_TOKEN = any_of(r"(?!.*(?:page|next|resum|continu|cursor|access|feed|share)).*token")
_SIGNATURE = any_of(r"\w*hash sig(?:nature)? key auth")
_HEX_NAME = re.compile(r"[0-9a-f]{32}")


class PathStep(NamedTuple):
    text: str  # as it stands in the address
    stem: str  # less any suffix
    is_script: bool
    is_name: bool  # it is probably the title of a page or the name of a file
    follows_id: bool
    precedes_id: bool


class Parameter(NamedTuple):
    text: str
    name: str  # in `plain` spelling
    value: str


class UrlParts:
    def __init__(self, url: str) -> None:
        path, _, query = url[url.index("/", 8) :].partition("?")
        self.texts = [unquote(step) for step in path.split("/") if step][-MAX_PARTS:]
        pairs = (unquote_plus(pair).partition("=") for pair in _PAIRS.split(query)[:MAX_PARTS] if pair)
        self.parameters = [Parameter("".join(pair), _name(pair[0]), pair[2]) for pair in pairs]

    @property
    def tail(self) -> str:
        """The last parameter, or else the last step."""
        return self.parameters[-1].text if self.parameters else "".join(self.texts[-1:])

    @property
    def has_id(self) -> bool:
        return any(is_id(each.value) for each in self.parameters)

    @property
    def is_file(self) -> bool:
        return bool(self.texts) and suffix_of(self.texts[-1]) in _FILES

    def step(self, at: int, *, is_signed_in: bool) -> PathStep:
        text, before, after = self.texts[at], self.texts[:at], self.texts[at + 1 :]
        stem, is_script = stem_of(text), suffix_of(text) in _SCRIPTS
        is_dated = _DATE.search(f"/{'/'.join(before)}/") is not None
        follows_id = bool(before) and is_id(before[-1]) and not is_dated
        precedes_id = bool(after) and is_id(after[0]) and not _DATE.search(f"/{after[0]}/")
        if _SPECIAL_PAGE.match(text):
            is_name = False
        elif text[0].isdigit():
            is_name = True  # a slug after its id
        elif suffix_of(text) and not is_script:
            is_name = not (suffix_of(text) in _PAGES and self.has_id)
        else:
            is_listed = is_dated or (bool(before) and _TITLES.fullmatch(before[-1].lower()) is not None)
            # Signed in, /api/ is more likely the interface than its manual.
            is_described = any(
                _REFERENCE.fullmatch(each.lower()) or (each == "api" and not is_signed_in) for each in before
            )
            is_name = (is_listed or is_described) and not (follows_id or precedes_id or self.has_id)
        return PathStep(text, stem, is_script, is_name, follows_id, precedes_id)

    def anti_forgery_token(self) -> Parameter | None:
        """Return the parameter that proves that the user meant the request, which no mere view needs."""
        for each in self.parameters:
            is_named = _ANTI_FORGERY.fullmatch(each.name) and len(each.value) >= 6
            if is_named or (each.value == "1" and _HEX_NAME.fullmatch(each.text[:-2])):
                return each
        return None

    def token(self, *, or_signature: bool = False) -> Parameter | None:
        """Return a parameter with a secret, which may also just sign a download or turn a page."""
        for each in self.parameters:
            is_named = _TOKEN.fullmatch(each.name) or (or_signature and _SIGNATURE.fullmatch(each.name))
            if is_named and _RANDOM.fullmatch(each.value):
                return each
        return None

    def routes(self, parameter: Parameter) -> bool:
        """Return whether a parameter that usually names a page here names a job, as in `page=delete&id=3`."""
        if _SPECIAL_PAGE.match(parameter.value):
            return True
        return _ROUTING_PARAMETER.fullmatch(parameter.name) is not None and self.has_id


def is_id(text: str) -> bool:
    return len(text) < 200 and _ID.fullmatch(text) is not None


def suffix_of(step: str) -> str:
    return found[1].lower() if "." in step and (found := _SUFFIX.search(step)) else ""


def stem_of(step: str) -> str:
    if ":" in step:
        step = _SPECIAL_PAGE.sub("", step)
    return _SUFFIX.sub("", step) if "." in step else step


def _name(written: str) -> str:
    return plain(written[:60]).strip(" @")
