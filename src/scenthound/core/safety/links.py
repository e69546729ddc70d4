"""Judge from its address, its text and its markup whether a link may act.

A verb alone proves little, since pages are also named after verbs. It counts where a program would put it:
in a command parameter, beside an id, or in a script's name. An ambiguous verb needs a second sign, such as
a link text that says the same, rel=nofollow or a token. Signed in, less is needed, since more can be done.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from scenthound.core.safety.addresses import (
    COMMAND_PARAMETER,
    NAMING_PARAMETER,
    Parameter,
    PathStep,
    UrlParts,
    is_id,
    stem_of,
)
from scenthound.core.safety.vocabulary import (
    MAX_COMMAND_CHARS,
    Effect,
    Strength,
    Verb,
    command_named,
    command_within,
    is_cart,
    words_in,
)
from scenthound.core.safety.wording import any_of
from scenthound.core.values import Link

_SHOWN_CHARS = 60
_ASIDE = re.compile(r"(?<=\w)\s*[(\[].*")  # "Log out (ann)"
_CONTROL_PANEL = any_of(r"wp-admin admin(?:istrator|cp)? adm acp modcp")
_VIEWS = any_of(
    r"view show list display read print search find browse get load fetch index download export hist rev diff"
)


class Hazard(NamedTuple):
    """One sign that a link may act."""

    detail: str
    part: str  # of the address. An --include must name it to overrule the sign


def hazards(url: str, anchor: str = "", *, is_signed_in: bool, nofollow: bool = False) -> Iterator[Hazard]:
    """Yield each sign that a GET of this address may change something."""
    reading = _Reading(url, anchor, is_signed_in=is_signed_in, nofollow=nofollow)
    commands = list(reading.commands())
    yield from commands
    yield from reading.tokens()
    if not commands:
        yield from reading.text()
    yield from reading.places()


def commands(url: str, *, is_signed_in: bool) -> Iterator[Hazard]:
    """Yield only the commands in an address. Scripts and forms send tokens with mere reads too."""
    return _Reading(url, "", is_signed_in=is_signed_in, nofollow=False).commands()


class Guard:
    """Decides for a crawl. Its seeds, and its --include patterns that name a hazard, overrule that hazard."""

    def __init__(
        self, seeds: Iterable[str], include: Iterable[re.Pattern[str]], *, is_signed_in: bool
    ) -> None:
        self._is_signed_in = is_signed_in
        self._seeds = frozenset(map(_without_spelling, seeds))
        self._include = [(pattern, _words_of_pattern(pattern)) for pattern in include]

    def evidence(self, link: Link) -> str:
        """Return what a link gives away that its address does not, to be kept with the URL."""
        if link.mark:
            return f"a link to it has {link.mark}"
        if not (link.nofollow or _command_in_text(link.anchor)):
            return ""
        found = self._first(link.url, link.anchor, nofollow=link.nofollow)
        return found if found and not self._first(link.url, "") else ""

    def refusal(self, url: str, anchor: str = "", evidence: str = "") -> str:
        """Return why this address is not to be requested, or an empty string."""
        found = self._first(url, anchor)
        if evidence and not found and not self._names_any(url):
            found = evidence
        return "" if found and _without_spelling(url) in self._seeds else found

    def _first(self, url: str, anchor: str, *, nofollow: bool = False) -> str:
        if "?" not in url and not any(map(_may_matter, url.split("/")[3:])) and not _command_in_text(anchor):
            return ""  # most links end here
        for hazard in hazards(url, anchor, is_signed_in=self._is_signed_in, nofollow=nofollow):
            if not (self._names(url, hazard.part) or self._starts_in(url, hazard.part)):
                return hazard.detail
        return ""

    def _names(self, url: str, part: str) -> bool:
        words = _words(part)
        return any(words & named and pattern.search(url) for pattern, named in self._include)

    def _names_any(self, url: str) -> bool:
        """Evidence of text or markup has no part of the address, so a verb in it or its end must be named."""
        address = UrlParts(url)
        parts = (*address.texts, *(each.text for each in address.parameters))
        verbs = [command.verb for part in parts if (command := command_within(part))]
        return any(self._names(url, part) for part in (*verbs, address.tail))

    def _starts_in(self, url: str, part: str) -> bool:
        """Return whether `part` is a control panel, and a seed lies in it."""
        if not _CONTROL_PANEL.fullmatch(part):
            return False
        panel = f"{_without_spelling(url)}/".partition(f"/{part}/")[0] + f"/{part}/"
        return any(f"{seed}/".startswith(panel) for seed in self._seeds)


class _Reading:
    """The signs in one link."""

    def __init__(self, url: str, anchor: str, *, is_signed_in: bool, nofollow: bool) -> None:
        self._address, self._anchor = UrlParts(url), anchor
        self._is_signed_in, self._nofollow = is_signed_in, nofollow
        self._said = _command_in_text(anchor)

    def commands(self) -> Iterator[Hazard]:
        address = self._address
        for parameter in address.parameters:
            if command := self._in_parameter(parameter):
                yield _found(parameter.text, command)
        for at, text in enumerate(address.texts):
            # Programs name their scripts freely, and a slug is free text.
            is_queried = address.parameters and at == len(address.texts) - 1
            may_be_program = is_queried and ("." in text or "-" not in text)
            if command := (command_within if may_be_program else command_named)(stem_of(text)):
                if address.is_file and command.effect is not Effect.DELETION:
                    continue  # a folder, such as /upload/
                step = address.step(at, is_signed_in=self._is_signed_in)
                is_whole = step.is_script or command_named(step.stem)
                if not step.is_name and (is_whole or self._has_secret()) and self._acts(command, step, at):
                    yield _found(text, command)

    def tokens(self) -> Iterator[Hazard]:
        address = self._address
        if not address.parameters:
            return
        token = address.anti_forgery_token()
        if not token and self._is_signed_in and not address.is_file:
            token = address.token()
        if token:
            name = token.text.partition("=")[0][:_SHOWN_CHARS]
            yield Hazard(f'its address has the token "{name}", as requests that change something do', name)

    def text(self) -> Iterator[Hazard]:
        """A command in the link's text counts, unless the address shows that it is a page's title."""
        said, address = self._said, self._address
        if said is None:
            return
        if said.effect is Effect.SIGN_OUT:
            acts = self._is_signed_in
        elif not (address.parameters or self._nofollow or self._may_be_aimed_at_an_id(said)):
            acts = False
        elif said.strength is Strength.AMBIGUOUS:
            acts = self._is_signed_in and (self._nofollow or len(address.parameters) > 1)
        else:
            is_clear = said.strength is Strength.CLEAR or said.effect is Effect.PURCHASE
            acts = self._is_signed_in or self._nofollow or is_clear
        if acts and not self._is_title():
            yield Hazard(f'a link to it says "{self._anchor}", which suggests {said.effect}', address.tail)

    def places(self) -> Iterator[Hazard]:
        """Merely opening a cart or a control panel often makes a draft or takes a lock."""
        texts = self._address.texts
        is_cart_page = 0 < len(texts) <= 2 and is_cart(stem_of(texts[-1]))
        if is_cart_page and not self._address.step(len(texts) - 1, is_signed_in=self._is_signed_in).is_name:
            yield Hazard("it is a shop's cart", texts[-1])
        if self._is_signed_in:
            for at, text in enumerate(texts):
                if (at == 0 or text == "wp-admin") and _CONTROL_PANEL.fullmatch(text):
                    yield Hazard(f"it is in the control panel /{text}/, and the crawl is signed in", text)

    def _in_parameter(self, parameter: Parameter) -> Verb | None:
        name, value = parameter.name, parameter.value
        if COMMAND_PARAMETER.fullmatch(name):
            if command := command_within(value):
                if command.strength is not Strength.CLEAR and _VIEWS.fullmatch(words_in(value)[0]):
                    return None  # "list_new"
                is_sure = command.strength > Strength.AMBIGUOUS or self._is_signed_in
                is_open_to_all = command.effect is Effect.VOTE or command.has_object or self._nofollow
                is_seconded = self._has_secret() or (is_open_to_all and self._is_seconded(command))
                # One letter may stand for anything, such as an author.
                is_command = len(name) > 1 or command_named(value) or "/" in value
                return command if is_command and (is_sure or is_seconded) else None
            if self._is_signed_in and self._nofollow and len(name) > 1 and not _VIEWS.search(value.lower()):
                return Verb(Strength.AMBIGUOUS, Effect.MODERATION, value)
            return None
        if command := command_named(name):
            is_sure = command.strength > Strength.AMBIGUOUS
            return command if is_sure or self._has_secret() or (self._is_signed_in and self._said) else None
        if not (command := command_named(stem_of(value))):
            return None
        if NAMING_PARAMETER.fullmatch(name):
            return (
                command if command.strength > Strength.AMBIGUOUS and self._address.routes(parameter) else None
            )
        if command.strength > Strength.AMBIGUOUS:
            return command if self._is_signed_in or self._is_seconded(command) else None
        return command if self._is_signed_in and self._is_seconded(command) else None

    def _acts(self, command: Verb, step: PathStep, at: int) -> bool:
        """Return whether a verb in the path is a command."""
        address, is_signed_in = self._address, self._is_signed_in
        is_last = at == len(address.texts) - 1
        if self._has_secret() or command.effect is Effect.SIGN_OUT:
            return command.strength is Strength.CLEAR or is_signed_in or self._has_secret()
        if command.strength > Strength.AMBIGUOUS:
            has_target = step.follows_id or step.precedes_id or (is_last and bool(address.parameters))
            is_deep = len(address.texts) > 2 and (
                self._said is not None or any(map(is_id, address.texts[at:]))
            )
            is_for_cart = at > 0 and is_cart(address.texts[at - 1])
            return has_target or is_deep or is_for_cart or is_signed_in or self._nofollow
        if step.follows_id and is_last:
            is_counter = bool(self._anchor) and not words_in(self._anchor)  # "12", "♥"
            return is_signed_in or is_counter or self._nofollow or bool(self._said and self._said.has_object)
        is_aimed = step.precedes_id or (is_last and address.has_id)
        if is_signed_in and (is_aimed or (is_last and (at > 1 or step.is_script))):
            return self._is_seconded(command) or (command.has_object and is_aimed)
        is_ballot = step.is_script and command.effect is Effect.VOTE
        return is_aimed and (is_ballot or self._nofollow or bool(self._said and self._said.has_object))

    def _is_seconded(self, command: Verb) -> bool:
        """Return whether anything else about the link speaks for a command."""
        is_echoed = len(self._anchor) <= MAX_COMMAND_CHARS and words_in(self._anchor)[:1] == [command.verb]
        return self._said is not None or is_echoed or self._nofollow or self._has_secret()

    def _may_be_aimed_at_an_id(self, said: Verb) -> bool:
        """Return whether a path has an id, unless it ends there and the text may be a title."""
        texts = self._address.texts
        may_be_title = said.has_object and said.effect is not Effect.PURCHASE
        return any(map(is_id, texts)) and not (may_be_title and is_id(texts[-1]))

    def _has_secret(self) -> bool:
        return bool(self._address.anti_forgery_token() or self._address.token(or_signature=True))

    def _is_title(self) -> bool:
        """Return whether the link's text is the title or the query that its address holds."""
        address, said = self._address, words_in(self._anchor)
        names = [each.value for each in address.parameters if NAMING_PARAMETER.fullmatch(each.name)]
        for at, text in enumerate(address.texts):
            if address.step(at, is_signed_in=self._is_signed_in).is_name:
                names.append(text)
        return any({*said} <= {*words} or "".join(said) in words for words in map(words_in, names))


@lru_cache(maxsize=20_000)
def _may_matter(step: str) -> bool:
    stem = stem_of(unquote(step))
    return bool(command_named(stem) or is_cart(stem) or _CONTROL_PANEL.fullmatch(stem))


def _command_in_text(anchor: str) -> Verb | None:
    if not anchor or len(anchor) > MAX_COMMAND_CHARS:
        return None
    if command := command_named(_ASIDE.sub("", anchor) if anchor[-1] in ")]" else anchor):
        return command
    if " " not in anchor:
        return None
    first_two = command_named(" ".join(anchor.split()[:2]))  # "Sign out of Birds"
    return first_two if first_two and first_two[:2] == (Strength.CLEAR, Effect.SIGN_OUT) else None


def _found(part: str, command: Verb) -> Hazard:
    detail = f'its address has "{part[:_SHOWN_CHARS]}", which suggests {command.effect}'
    name, _, value = part.partition("=")
    is_in_value = value and not command_named(name)
    return Hazard(detail, (value if is_in_value else stem_of(name)))


def _words(text: str) -> set[str]:
    """Return the words and numbers of a part of an address, but not a suffix such as `.php`."""
    return {*words_in(stem_of(text)), *re.findall(r"\d+", text)}


def _words_of_pattern(pattern: re.Pattern[str]) -> set[str]:
    """Return the words and numbers that a pattern spells out after any host."""
    literal = re.sub(r"^[^/]*://[^/]*|\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}", " ", pattern.pattern)
    return {*words_in(literal), *re.findall(r"\d+", literal)}


def _without_spelling(url: str) -> str:
    """Drop what a seed's redirect often changes: the scheme, a `www.` and a closing slash."""
    return url.partition("://")[2].removeprefix("www.").removesuffix("/")
