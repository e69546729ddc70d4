"""Detect the language of a text. Templates often declare the wrong one, so clear prose overrules them."""

import re

from scenthound.core import dom

SAMPLE_CHARS = 400
UNKNOWN = "und"

_SCANNED_CHARS = 4000
_PROSE_CHARS = 60  # shorter lines are mostly headings, code and table cells
_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_ENGLISH = frozenset({"the", "and", "that", "with", "this", "which", "from", "are", "you", "for", "it", "of"})
_PAIRS = """afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de
ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv
jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb
ori:or pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta
tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zho:zh zul:zu"""
_TWO_LETTERS = {pair[:3]: pair[4:] for pair in _PAIRS.split()}
_DETECTABLE = frozenset(_TWO_LETTERS.values())


def language_of(text: str, declared: str = "") -> str:
    """Return an ISO 639-1 code where there is one. `declared` is a language tag such as "pt-BR"."""
    stated = _TWO_LETTERS.get(tag[1], tag[1]) if (tag := _TAG.match(declared.lower())) else None
    prose = _prose_of(text)
    if _is_plainly_english(prose):
        return "en"
    # The detector would take Galician for Spanish, and code or a list of names for anything.
    if stated and (stated not in _DETECTABLE or not prose):
        return stated
    sample = prose or text[:SAMPLE_CHARS]
    if stated in ("en", None) and sample.isascii() and _has_english(text[:_SCANNED_CHARS]):
        return "en"
    code, confidence = dom.guess_language(sample)
    is_sure = confidence >= (1.0 if stated or sample.isascii() else 0.5)
    return _TWO_LETTERS.get(code, code) if code and is_sure else stated or UNKNOWN


def _prose_of(text: str) -> str:
    """Return the longest lines near the top."""
    lines = sorted(text[:_SCANNED_CHARS].split("\n"), key=len, reverse=True)[:4]
    return " ".join(line[: SAMPLE_CHARS // 2] for line in lines if len(line) >= _PROSE_CHARS)[:SAMPLE_CHARS]


def _is_plainly_english(sample: str) -> bool:
    """Recognise English by its commonest words, at a tenth of the detector's cost."""
    words = sample.split()
    return len(_ENGLISH.intersection(words)) >= 3 and sum(map(_ENGLISH.__contains__, words)) > len(words) / 12


def _has_english(text: str) -> bool:
    words = text.lower().split()
    return sum(map(_ENGLISH.__contains__, words)) > len(words) / 50
