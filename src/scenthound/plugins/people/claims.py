"""Turn a page's classified mentions into claims: each degree or title with its organisation and country."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scenthound.plugins.people.facts import MIN_CONFIDENCE
from scenthound.plugins.people.layout import Line
from scenthound.plugins.people.lexicon import Lexicon, Sort
from scenthound.plugins.people.mentions import PLACES, Mention
from scenthound.plugins.people.passages import ASIDE, HEADER, Passage, has_subject, passages_of
from scenthound.plugins.people.relations import Relation, features_of, shipped_model, tokens_of
from scenthound.plugins.people.sentences import Sentence

_LASTING = (Relation.PRESENT_POST, Relation.UNDATED_POST)
_BOUND = (["TITLE", "at", "INSTITUTION"], ["DEGREE", "at", "INSTITUTION"], ["DEGREE", "from", "INSTITUTION"])
_ORIGIN = re.compile(r"(?i)\b(?:from|left|home|birth|child|life|school|until|roots|origin|youth|b\.)")
_LOCATED = (Sort.INSTITUTION, Sort.DEMONYM, Sort.UNIT, *PLACES)


class Standing(IntEnum):
    """How surely a name is that of a whole employer, and not of a centre or a laboratory in one."""

    NONE = 0
    UNIT = 1
    NAME = 2
    ORGANISATION = 3
    KNOWN = 4  # listed, or a university


@dataclass(frozen=True, slots=True)
class Claim:
    relation: Relation
    confidence: float
    quote: str  # a tab parts the lines of an entry
    context: str
    what: str | None = None  # the degree or the title, as printed
    group: str = ""  # the degree's level or the title's role
    institution: str | None = None
    standing: Standing = Standing.NONE
    unit: str = ""  # the sentence from a department's name on
    country: str | None = None
    year: int | None = None
    is_guess: bool = False  # the country is that of a bare place, or of a small town's name
    is_move: bool = False  # the page says that its owner has left for this post
    is_address: bool = False  # the title only stands before the owner's name


class _Tagged(NamedTuple):
    mention: Mention
    relation: Relation
    confidence: float

    @property
    def is_what(self) -> bool:
        return self.mention.sort in (Sort.DEGREE, Sort.TITLE)


def read_claims(lines: Sequence[Line], owner: str | None, lexicon: Lexicon) -> list[Claim]:
    claims: list[Claim] = []
    passages = list(passages_of(lines, owner, lexicon))
    notices = [at for at, passage in enumerate(passages) if passage.sentence.has_cue("stale")]
    for at, passage in enumerate(passages):
        sentence = passage.sentence
        if not _may_claim(passage):
            continue
        # A post beside a notice that the page is out of date is the new one.
        is_beside = any(abs(at - notice) <= 1 for notice in notices[:3]) and passage.context != HEADER
        is_move = sentence.has_cue("moved") or is_beside
        for claim in _claims(passage, lexicon):
            has_moved = is_move and claim.relation in _LASTING and claim.standing > Standing.NAME
            claims.append(
                replace(claim, relation=Relation.PRESENT_POST, is_move=True) if has_moved else claim
            )
    return claims


def _may_claim(passage: Passage) -> bool:
    """Outside a section for such things, it takes more than a name to state something of the owner."""
    sentence = passage.sentence
    if sentence.has(Sort.DEGREE, Sort.TITLE):
        return True
    is_named = sentence.has(*_LOCATED) or (sentence.has(Sort.NAME) and sentence.has_cue("present"))
    return is_named and (
        passage.context not in ("", ASIDE) or sentence.has(Sort.CUE) or has_subject(sentence)
    )


def _tagged(passage: Passage, lexicon: Lexicon) -> Iterator[_Tagged]:
    tokens = tokens_of(passage.sentence, is_owner_s=passage.is_owner_s)
    features = features_of(passage.sentence, tokens, passage.context, lexicon)
    places = [at for at, token in enumerate(tokens) if token.mention]
    judged = dict(zip(places, map(shipped_model().probabilities, features), strict=True))
    may_be_origin = (
        passage.context == "origin"
        or _ORIGIN.search(passage.sentence.text)
        or passage.sentence.has_cue("origin")
    )
    for at, chances in judged.items():
        mention = tokens[at].mention
        assert mention
        # In "a Reader at Yale" the two share one relation, so each is evidence for the other's.
        for other in (at - 2, at + 2):
            if other in judged and [t.kind or t.form for t in tokens[min(at, other) :][:3]] in _BOUND:
                chances = (chances + judged[other]) / 2
        if not may_be_origin and mention.sort is not Sort.DEMONYM and chances.argmax() == Relation.ORIGIN:
            chances = (chances + np.eye(len(chances))[Relation.NONE]) / 2
        relation = Relation(1 + int(chances[1:].argmax()))
        # Doubt between two kinds of tie is no doubt that there is one.
        rival = 0 if relation is Relation.PRESENT_POST else chances[Relation.PRESENT_POST]
        confidence = round(float(1 - chances[Relation.NONE] - rival), 2)
        # A doubtful tie is kept for review, and a doubtful post in case the page states no other.
        is_tie = bool(mention.countries) and relation is not Relation.PRESENT_POST
        is_post = passage.context == HEADER and mention.sort is Sort.TITLE
        is_post = is_post or (mention.sort is Sort.INSTITUTION and passage.context != ASIDE)
        if confidence >= (MIN_CONFIDENCE if is_tie or is_post else 0.5):
            yield _Tagged(mention, relation, confidence)


def _claims(passage: Passage, lexicon: Lexicon) -> Iterator[Claim]:
    sentence = passage.sentence
    blank = Claim(Relation.NONE, 1.0, sentence.text, passage.context)
    owners = {mention.first for mention in sentence.mentions if mention.sort is Sort.OWNER}
    addresses = [m for m in sentence.mentions if m.sort is Sort.TITLE and m.after in owners]
    addresses = [m for m in addresses if not sentence.words[m.after].follows_break]
    for title in addresses:
        claim = replace(blank, relation=Relation.PRESENT_POST, is_address=True)
        yield replace(claim, what=sentence.printed(title), group=title.value)
    tagged = [each for each in _tagged(passage, lexicon) if each.mention not in addresses]
    for relation in dict.fromkeys(each.relation for each in tagged):
        alike = [each for each in tagged if each.relation is relation]
        for whats, wheres in _pairs(alike, is_respective="respectively" in sentence.text):
            yield from _paired(replace(blank, relation=relation), sentence, whats, wheres, lexicon)


def _pairs(
    tagged: Sequence[_Tagged], *, is_respective: bool
) -> Iterator[tuple[list[_Tagged], list[_Tagged]]]:
    """Each run of degrees or titles, with the run of organisations and places that belongs to it."""
    runs = [list(run) for _, run in groupby(tagged, key=lambda each: each.is_what)]
    if not runs[0][0].is_what and not runs[-1][0].is_what:
        yield [], runs.pop(0)
    for one, other in zip(runs[::2], [*runs[1::2], []], strict=False):
        whats, wheres = (one, other) if one[0].is_what else (other, one)
        if is_respective and len(whats) == len(wheres):
            yield from (([what], [where]) for what, where in zip(whats, wheres, strict=True))
        else:
            yield whats, wheres


def _paired(
    blank: Claim, sentence: Sentence, whats: list[_Tagged], wheres: list[_Tagged], lexicon: Lexicon
) -> Iterator[Claim]:
    located = [_located(blank, sentence, each, lexicon) for each in wheres]
    best = max(located, key=lambda claim: (claim.standing, bool(claim.country)), default=blank)
    others = [claim for claim in located if claim is not best]
    # "Acme in Pune" is placed by its town, and "Physics at Leeds" is in that department.
    placed = next((c for c in (best, *others) if c.country and (c is best or not c.institution)), best)
    unit = next((claim.unit for claim in located if claim.unit), "")
    best = replace(
        best, country=placed.country, confidence=placed.confidence, is_guess=placed.is_guess, unit=unit
    )
    for what, _, _ in whats:
        yield replace(best, what=sentence.printed(what), group=what.value, year=sentence.year_of(what))
    if not whats:
        yield replace(best, is_guess=best.is_guess or not best.institution)
    yield from (
        claim for claim in others if claim is not placed and (claim.country or claim.standing > Standing.NAME)
    )


def _located(blank: Claim, sentence: Sentence, tagged: _Tagged, lexicon: Lexicon) -> Claim:
    mention = tagged.mention
    claim = replace(
        blank, confidence=tagged.confidence, country=mention.country, year=sentence.year_of(mention)
    )
    claim = replace(claim, is_guess=mention.is_minor and (mention.sort in PLACES or not mention.is_listed))
    if mention.sort is Sort.INSTITUTION:
        is_ambiguous = len(mention.countries) > 1
        is_known = (mention.is_listed and not is_ambiguous) or "univ" in mention.value.lower()
        return replace(claim, institution=mention.value, standing=Standing(Standing.ORGANISATION + is_known))
    if mention.sort is Sort.UNIT:
        claim = replace(claim, unit=sentence.text[sentence.words[mention.first].start :])
        is_centre = "cent" in mention.value.lower() or "institut" in mention.value.lower()
        return replace(claim, institution=mention.value, standing=Standing.UNIT) if is_centre else claim
    is_name = mention.sort in (Sort.NAME, Sort.SUBJECT) and tagged.relation is not Relation.ORIGIN
    claim = replace(claim, institution=mention.value, standing=Standing.NAME) if is_name else claim
    if mention.sort in (Sort.NAME, Sort.PLACE) and sentence.key(mention.first - 1) in ("at", "from"):
        for name in (f"University of {mention.value}", f"{mention.value} University"):  # "a Reader at Leeds"
            term = lexicon.terms.get(name)
            is_there = term and (is_name or term.countries <= mention.countries) and len(term.countries) == 1
            if term and is_there and tagged.relation is not Relation.ORIGIN:
                return replace(
                    claim, institution=term.value, standing=Standing.NAME, country=min(term.countries)
                )
    return claim
