"""Parses numbers with a decimal point or a decimal comma."""

import re
import unicodedata

from scenthound.core.inputs.files import quoted
from scenthound.errors import ScenthoundError

_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:[eE][-+]?\d{1,2})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def _plain(text: str) -> str:
    # A word processor makes a dash of the minus, and a spreadsheet marks text with an apostrophe.
    return re.sub("[−–]", "-", unicodedata.normalize("NFKC", text)).strip().removeprefix("'")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(text)))


def parse_number(text: str) -> float:
    plain = _plain(text)
    if not _NUMBER.fullmatch(plain):
        raise ScenthoundError(f"{quoted(text)} is not a number. Write one like 2 or 0.5.")
    if _THOUSANDS_OR_DECIMALS.fullmatch(plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ScenthoundError(f"{quoted(text)} is ambiguous. Write {whole} or {decimal}.")
    return float(plain.replace(",", "."))


def parse_share(text: str) -> float:
    """Parse `0.2` or `20%` as a number from 0 to 1."""
    plain = _plain(text)
    number = plain.removesuffix("%")
    if is_number(number):
        share = parse_number(number) / (100 if plain.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise ScenthoundError(f"{quoted(text)} is not a share from 0 to 1. Write one like 0.2 or 20%.")
