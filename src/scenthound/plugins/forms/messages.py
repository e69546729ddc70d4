"""What travels with the loop's leads and visits, as bytes that the loop need not understand."""

import zlib
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from scenthound.core.values import Request
from scenthound.plugins.forms.judge import Judgement
from scenthound.plugins.forms.model import Form
from scenthound.plugins.forms.plan import Ask

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Note:
    """A form as it was first met."""

    form: Form
    judgement: Judgement
    page_text: str  # the beginning, from which the first queries are taken
    page_reward: float


@dataclass(frozen=True, slots=True)
class FormRequest:
    """All that is needed to send an ask and read its answer, without the plan."""

    form: Form
    ask: Ask
    request: Request  # the ask's own, or where it was redirected


def packed(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unpacked(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=kind)
