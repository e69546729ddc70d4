"""Mark the organisations, places, degrees, titles, names and cues of one sentence.

An institution is known by its name or by the shape of one. The places that follow it belong to it and
settle its country, so "IIT, Chicago" and "Hyderabad, Pakistan" are each one mention, and not India's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scenthound.plugins.people.lexicon import Lexicon, Sort
from scenthound.plugins.people.phrases import Word, word_set

MAX_NAME_WORDS = 8  # on each side of "University"
MAX_MODIFIERS = 4  # before a title

PLACES = (Sort.PLACE, Sort.COUNTRY)
MONTHS = word_set(
    "january february march april may june july august september october november december",
    "jan feb mar apr jul aug sep sept oct nov dec",
)
US_STATES = word_set(
    "AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV",
    "NY OH OK OR PA RI SC SD TN TX UT VA VT WA WI WV WY",
)
_JOINTS = word_set("of for de do da di del der fur zu van the and")
_OPENERS = MONTHS | word_set(
    "the a an at in from i i'm i've to of and my as with he she his her they their we our for on by while"
)
_AROUND_PLACE = word_set(
    "north south east west northern southern eastern western central greater",
    "campus city state district province region area office",
)
_BEFORE_TOWN = word_set("in at from near of to and outside")
_BEFORE_PLACE = re.compile(r"\.?(?: ?\([A-Z][\w.&-]{1,9}\))?[\s,(·|–—-]*(?:(?:in|at|near) (?:the )?)?")
_TOWN_BETWEEN = re.compile(r"(?:,| in) [A-Z][\w.]+(?: [A-Z]\w+)?(?:[ -]+\d{3} ?\d{2,3})?, |[ -]+\d{4,6},? ")
_EXPERTS = ("ologist", "physicist", "chemist", "economist", "scientist", "botanist", "metrician")
_TRADES = word_set("scientist engineer economist")
_MISSPELT_HEAD = re.compile(r"insti?t\w{0,3}te|univ\w{2,5}ty")
# Any words may qualify these titles. Before "Professor", other words than a rank name a chair.
_OPEN_TITLE = re.compile(r"\w+(?:ist|ian)|researcher|fellow|engineer|analyst|manager|coordinator|officer")


@dataclass(frozen=True, slots=True)
class Mention:
    sort: Sort
    value: str
    first: int
    after: int
    countries: frozenset[str] = frozenset()
    namesakes: frozenset[str] = frozenset()
    is_minor: bool = False
    is_listed: bool = False  # the keyword database has it

    @property
    def country(self) -> str | None:
        return min(self.countries) if len(self.countries) == 1 else None


def find_mentions(
    text: str, words: Sequence[Word], lexicon: Lexicon, own: frozenset[str] = frozenset()
) -> list[Mention]:
    """`own` holds the words of the owner's name."""
    known = [
        Mention(t.sort, t.value, first, after, t.countries, t.namesakes, t.is_minor, is_listed=True)
        for first, after, t in lexicon.terms.find(words)
    ]
    taken = {index for mention in known for index in range(mention.first, mention.after)}
    experts = (at for at, word in enumerate(words) if word.key.endswith(_EXPERTS) and at not in taken)
    known = sorted(
        [*known, *(Mention(Sort.TITLE, "researcher", at, at + 1) for at in experts)], key=lambda m: m.first
    )
    finder = _Finder(text, words, lexicon, known)
    finder.overlay(finder.owners(own))
    finder.overlay(finder.states())
    finder.overlay(finder.longer_names())
    finder.overlay(finder.institutions())
    finder.overlay(finder.whole_titles())
    finder.overlay(finder.names())
    return finder.with_places_joined()


class _Finder:
    """Each pass finds mentions of one kind, which replace those that they overlap."""

    def __init__(self, text: str, words: Sequence[Word], lexicon: Lexicon, known: list[Mention]) -> None:
        self.text, self.words, self.lexicon = text, words, lexicon
        self.keep(known)
        self.keep([mention for mention in known if not self.is_inside_name(mention)])

    def keep(self, mentions: list[Mention]) -> None:
        self.mentions = mentions
        self.at = {index: m for m in mentions for index in range(m.first, m.after)}

    def is_inside_name(self, term: Mention) -> bool:
        """Whether a term is only part of a name: "Doe Family Professor", "B. S. Rao", "Omar Sharif"."""
        word, is_continued = self.words[term.first], self.is_close(term.after)
        if term.sort is Sort.DEGREE:
            is_initials = len(word.key) == len(self.key(term.after - 1)) == 1
            return is_initials and is_continued and self.words[term.after].is_capital
        if not (term.after - term.first == 1 and word.text.istitle() and self.is_close(term.first)):
            return False
        if term.sort is Sort.INSTITUTION:
            before = self.key(term.first - 1)
            is_name = self.is_free(term.first - 1) and before not in self.lexicon.common and term.first > 1
            return is_name or before in self.lexicon.honorifics
        return term.value == "other" and is_continued and self.key(term.after) in ("professor", "chair")

    def overlay(self, found: Iterator[Mention]) -> None:
        if new := {index: m for m in found for index in range(m.first, m.after)}:
            kept = (m for m in self.mentions if new.keys().isdisjoint(range(m.first, m.after)))
            self.keep(sorted([*kept, *(m for at, m in new.items() if at == m.first)], key=lambda m: m.first))

    def key(self, index: int) -> str:
        return self.words[index].key if 0 <= index < len(self.words) else ""

    def printed(self, first: int, after: int) -> str:
        return self.text[self.words[first].start : self.words[after - 1].end]

    def is_close(self, index: int) -> bool:
        """Whether a word may continue the name that the word before it is in."""
        return 0 < index < len(self.words) and self.words[index].gap in (" ", "-", ". ", "–")

    def is_free(self, index: int) -> bool:
        """Whether a word may be part of a name, as a place may."""
        word, mention = self.words[index], self.at.get(index)
        is_taken = mention is not None and mention.sort not in (*PLACES, Sort.DEMONYM)
        return word.is_capital and not is_taken and word.key not in _OPENERS

    def owners(self, own: frozenset[str]) -> Iterator[Mention]:
        initials = {name[0] for name in own}

        def is_own(index: int) -> bool:
            key = self.key(index).removesuffix("'s")
            is_short_form = index == 0 and len(key) > 3 and any(name.startswith(key) for name in own)
            is_initials = index == 0 and len(key) == 2 and self.words[0].text.isupper() and {*key} <= initials
            return self.words[index].is_capital and (key in own or is_short_form or is_initials)

        found = [index for index in range(len(self.words)) if is_own(index)] if own else []
        for first in (index for index in found if index - 1 not in found):
            after = first + 1
            while (
                self.is_close(after)
                and (after in found or after + 1 in found)
                and self.words[after].is_capital
            ):
                after += 1
            is_addressed = self.key(first - 1) in self.lexicon.honorifics
            if after - first == 1:  # one word may also be a place, or part of another name
                term = self.at.get(first)
                is_term = term and not is_addressed and (term.after - term.first > 1 or first)
                is_continued = self.is_close(after) and self.is_free(after)
                is_preceded = self.is_close(first) and self.is_free(first - 1) and not is_addressed
                if (is_term and term and not term.is_minor) or is_continued or (is_preceded and first > 1):
                    continue
            after += self.key(after) in ("jr", "sr")
            yield Mention(Sort.OWNER, "", first - (is_addressed and first - 1 not in self.at), after)

    def states(self) -> Iterator[Mention]:
        """The "MA" of "Boston, MA", which is no degree."""
        for index, word in enumerate(self.words):
            if word.text in US_STATES and word.gap == ", " and self.words[index - 1].is_capital:
                town, degree = self.at.get(index - 1), self.at.get(index)
                is_town = town and town.sort is Sort.PLACE and "US" in town.countries | town.namesakes
                is_address = is_town or re.fullmatch(r"\d{5}", self.key(index + 1))
                if (is_address or not degree) and self.key(index + 1) not in ("in", "from"):
                    yield Mention(Sort.PLACE, word.text, index, index + 1, frozenset(["US"]), is_minor=True)

    def institutions(self) -> Iterator[Mention]:
        """Names that nothing lists, such as "Walchand College of Engineering"."""
        done, lexicon = 0, self.lexicon
        for head, word in enumerate(self.words):
            if not word.is_capital or head < done or not self.is_head(head):
                continue
            first, after = self.extent(head, done)
            keys = {word.key for word in self.words[first:after]}
            title = self.at.get(after) if self.is_close(after) else None
            names_title = title is not None and self.key(title.after - 1) in ("professor", "fellow")
            if after - first > 1 and not names_title:
                done = after
                inside = [m for i in range(first, after) if (m := self.at.get(i)) and m.countries]
                inside = [m for m in inside if not m.is_minor or not word.key.startswith("lab")]
                place = max(reversed(inside), key=lambda m: not m.is_minor, default=None)
                # An "Institute of Physics" is a part of some university.
                is_unit = not inside and keys <= lexicon.heads | lexicon.common | _JOINTS
                countries = place.countries if place else frozenset()
                sort = Sort.UNIT if is_unit else Sort.INSTITUTION
                is_minor = place is not None and place.is_minor
                yield Mention(sort, self.printed(first, after), first, after, countries, is_minor=is_minor)

    def longer_names(self) -> Iterator[Mention]:
        """A listed "Max Planck Institute" with the "for Biology" that follows it."""
        for listed in self.mentions:
            if listed.sort is Sort.INSTITUTION and self.key(listed.after) == "for":
                after = self.extent(listed.after - 1, listed.after)[1]
                if self.key(listed.after - 1) in ("institute", "centre", "center"):
                    yield replace(listed, value=self.printed(listed.first, after), after=after)

    def is_head(self, index: int) -> bool:
        key, before = self.key(index), self.at.get(index - 1)
        is_school = key == "school" and before is not None and before.sort is Sort.PLACE
        is_head = key in self.lexicon.heads or is_school or _MISSPELT_HEAD.fullmatch(key) is not None
        return is_head and self.is_free(index) and not (index in self.at and self.at[index].sort in PLACES)

    def extent(self, head: int, floor: int) -> tuple[int, int]:
        """The capitalised words around a word such as "College", with the "of" and "and" between them."""
        first, after = head, head + 1
        while first > max(floor, head - MAX_NAME_WORDS) and self.is_close(first) and self.is_free(first - 1):
            first -= 1
        for index in range(head + 1, min(len(self.words), head + MAX_NAME_WORDS)):
            key, following = self.key(index), self.key(index + 1)
            is_two_names = key == "and" and (following == "the" or following not in self.lexicon.common)
            if not self.is_close(index) or is_two_names or self.key(index - 1).endswith("'s"):
                break
            if self.is_free(index):
                after = index + 1
            elif key not in _JOINTS:
                break
        return first, after

    def whole_titles(self) -> Iterator[Mention]:
        """Each title with its rank and the other words that qualify it: "Senior Battery Chemist"."""
        done = len(self.words)
        for title in reversed(self.mentions):
            if title.sort is not Sort.TITLE or title.first >= done:
                continue
            first, role, is_open = title.first, title.value, _OPEN_TITLE.fullmatch(self.key(title.after - 1))
            while first > title.first - MAX_MODIFIERS and self.is_close(first):
                before, key = self.at.get(first - 1), self.key(first - 1)
                if before and before.sort is Sort.TITLE and self.words[first].gap == " ":
                    first, role = before.first, "student" if before.value == "student" else role
                elif (key in self.lexicon.ranks and (not before or before.after - before.first == 1)) or (
                    is_open and not before and self.is_free(first - 1) and self.words[title.first].is_capital
                ):
                    first -= 1
                else:
                    break
            if (
                is_open
                and first == title.first
                and self.key(first) in _TRADES
                and not self.words[first].is_capital
            ):
                first = self.trade_start(first)
            done = first
            after = title.after + (self.key(title.after) in ("emeritus", "emerita"))
            yield Mention(Sort.TITLE, role, first, after)

    def trade_start(self, head: int) -> int:
        """Return where the "ice core" of "an ice core scientist" begins."""
        for first in (head - 1, head - 2):
            if first < 0 or first in self.at or not self.is_close(first + 1) or self.key(first) in _OPENERS:
                break
            if first == 0 or self.key(first - 1) in ("a", "an"):
                return first
        return head

    def names(self) -> Iterator[Mention]:
        """The capitalised words that are left. A place among them is only a part of that name."""
        done = 0
        for first in range(len(self.words)):
            if first < done or not self.words[first].is_capital or not self.is_free(first):
                continue
            after = first + 1
            while self.is_close(after) and self.is_free(after):
                after += 1
            keys = [word.key for word in self.words[first:after]]
            places = [m for index in range(first, after) if (m := self.at.get(index))]
            unplaced = {key for index, key in enumerate(keys, first) if index not in self.at}
            done = after
            if units := [index for index, key in enumerate(keys, first) if key in self.lexicon.units]:
                done = max(after, self.extent(units[0], first)[1])
                yield Mention(Sort.UNIT, self.printed(first, done), first, done)
            elif not places or unplaced - _AROUND_PLACE or self.is_namesake(places[0]):
                yield self.name(first, after)

    def is_namesake(self, place: Mention) -> bool:
        """Whether a small town's name stands where a town's would not. It may be a surname."""
        if not place.is_minor or self.words[place.first].follows_break:
            return False
        if place.first == 0:
            return place.after < len(self.words) and not self.words[place.after].follows_break
        before = self.at.get(place.first - 1)
        return self.key(place.first - 1) not in _BEFORE_TOWN and not (
            before and before.sort is Sort.INSTITUTION
        )

    def name(self, first: int, after: int) -> Mention:
        text, last = self.printed(first, after), self.key(after - 1)
        is_addressed = self.is_close(first) and self.key(first - 1) == "professor"
        following = self.at.get(after)
        is_chair = self.is_close(after) and following is not None and following.sort is Sort.TITLE
        if (is_chair and after - first > 1) or "Chair" in text:
            return Mention(Sort.CUE, "chair", first, after)
        is_firm = last in self.lexicon.firms and not self.lexicon.common.issuperset(
            map(self.key, range(first, after))
        )
        if not is_firm and (
            last in self.lexicon.common or re.search(r"(?:olog|istr|graph|onom)y$|ics$", last)
        ):
            return Mention(Sort.SUBJECT, text, first, after)
        if is_addressed or self.key(first) in self.lexicon.honorifics:
            return Mention(Sort.PERSON, text, first - is_addressed, after)
        place = self.at.get(after - 1)  # as in "Infosys Bangalore"
        is_placed = place and place.sort in PLACES and not place.is_minor
        return Mention(Sort.NAME, text, first, after, place.countries if place and is_placed else frozenset())

    def with_places_joined(self) -> list[Mention]:
        mentions: list[Mention] = []
        for mention in self.mentions:
            title = self.at.get(mention.after) if self.is_close(mention.after) else None
            if (
                mention.sort in PLACES
                and title
                and title.sort is Sort.TITLE
                and self.words[mention.after].text.islower()
            ):
                continue  # the subject of an "Iran analyst"
            # An acronym or an unknown town may stand between the two.
            back = 2 if len(mentions) > 1 and mentions[-1].sort is Sort.NAME else 1
            if mentions and mention.sort in PLACES and (joined := self.join(mentions[-back], mention)):
                mentions[-back:] = [joined]
            else:
                mentions.append(mention)
        return mentions

    def join(self, last: Mention, place: Mention) -> Mention | None:
        if last.sort not in (Sort.INSTITUTION, *PLACES):
            return None
        shared = (last.countries | last.namesakes) & place.countries or last.countries & place.namesakes
        if last.sort is Sort.COUNTRY and not shared:
            return None  # a list
        between = self.text[self.words[last.after - 1].end : self.words[place.first].start]
        if not _BEFORE_PLACE.fullmatch(between) and not _TOWN_BETWEEN.fullmatch(between):
            return None
        campus = self.lexicon.terms.get(f"{last.value} {place.value}")
        name = campus.value if campus and campus.sort is Sort.INSTITUTION else last.value
        is_outranked = place.is_minor and last.countries and not (last.is_minor and last.sort is Sort.PLACE)
        countries = shared or (last.countries if is_outranked else place.countries)
        last = replace(last, is_minor=last.is_minor and place.is_minor and not shared)
        return replace(last, value=name, after=place.after, countries=countries, namesakes=place.namesakes)
