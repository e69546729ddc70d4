"""The relations between the terms of a vocabulary."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    SYNONYM = "synonym"
    BROADER = "broader"
    NARROWER = "narrower"
    IDENTIFIER = "identifier"  # a class's IRI or notation, by which a topic may name it


class Relation(NamedTuple):
    """`other` is a synonym of `term`, or broader, or narrower. The converse holds, and is not listed."""

    term: str
    other: str
    kind: Kind
