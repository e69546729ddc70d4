"""What a worker has learned about one origin's script application. It uses no browser.

A view is new if it shows text or controls that no view has shown before. So k independent toggles give k
views and not 2^k, and sorting a list gives none.

The menu model (Choudhary et al., ICWE 2013) predicts that a control which has led to the same view from
different views will do so again, and such a control is not pressed any more.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from scenthound.plugins.browser.views import Click, View

MAX_VIEWS = 2000  # that clicks reach, for one origin in one run
MIN_NEW_CHARS = 20
MAX_REMEMBERED = 200_000  # lines of text, and presses

_PLACES_TO_GENERALIZE = 3
_IDLE_PRESSES = 8  # of controls that look alike, after which the rest of them are left alone
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?:\.\d+)?")
_DIGITS = re.compile(r"\d+")


class Control(NamedTuple):
    click: Click
    group: str  # the same for controls that look alike, such as the tabs of one bar
    is_toggle: bool = False  # a second press undoes the first


@dataclass(frozen=True)
class Snapshot:
    """What a tab shows at one moment."""

    route: str
    text: str
    controls: Sequence[Control]  # only those that are safe to press

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(" ".join(line.split()) for line in _CLOCK.sub("", self.text).splitlines())

    @cached_property
    def fingerprint(self) -> int:
        return hash((self.route, self.lines))


class Press(NamedTuple):
    """A control in the circumstances in which it would be pressed."""

    control: Control
    place: View  # where it first appeared: each product's "Reviews" tab has a place of its own
    reached_by: str  # the group of the last click before it


@dataclass
class _History:
    results: set[int] = field(default_factory=set)  # fingerprints
    has_changed_anything: bool = False
    circumstances: set[object] = field(default_factory=set)

    @property
    def is_constant(self) -> bool:
        return len(self.results) == 1 or not self.has_changed_anything


class AppModel:
    def __init__(self) -> None:
        self.views: dict[View, bool] = {}  # those that were queued, and whether each is known to be new
        self._seen: set[int] = set()  # the hashes of lines, and of controls' labels
        self._at_place: dict[tuple[Control, View], _History] = {}
        self._anywhere: dict[Control, _History] = {}
        self._idle_presses, self._useful_groups = Counter[str](), set[str]()

    def add(self, snapshot: Snapshot) -> bool:
        """Remember what a snapshot shows, and return whether it is a new view."""
        if len(self._seen) > MAX_REMEMBERED:
            self._seen.clear()
        labels = {hash((_DIGITS.sub("", each.click.label), each.group)) for each in snapshot.controls}
        new_chars = sum(len(line) for line in snapshot.lines if hash(line) not in self._seen)
        is_new = new_chars >= MIN_NEW_CHARS or not labels <= self._seen
        self._seen |= labels | set(map(hash, snapshot.lines))
        return is_new

    def record(self, press: Press, before: Snapshot, after: Snapshot) -> None:
        if len(self._at_place) > MAX_REMEMBERED:
            self._at_place, self._anywhere = {}, {}
        control, has_changed = press.control, before.fingerprint != after.fingerprint
        for history, circumstance in (
            (self._at_place.setdefault((control, press.place), _History()), press.reached_by),
            (self._anywhere.setdefault(control, _History()), press.place),
        ):
            history.results.add(after.fingerprint)
            history.has_changed_anything |= has_changed
            history.circumstances.add(circumstance)
        if has_changed:
            self._useful_groups.add(control.group)
        else:
            self._idle_presses[control.group] += 1

    def is_predictable(self, press: Press) -> bool:
        """Return whether a press would lead where the control has always led, or do nothing."""
        control = press.control
        if control.group not in self._useful_groups and self._idle_presses[control.group] >= _IDLE_PRESSES:
            return True
        here = self._at_place.get((control, press.place), _History())
        anywhere = self._anywhere.get(control, _History())
        # A click of another kind, such as choosing a product, may change where the same tab leads.
        is_menu_here = here.is_constant and press.reached_by in here.circumstances
        return is_menu_here or (anywhere.is_constant and len(anywhere.circumstances) >= _PLACES_TO_GENERALIZE)
