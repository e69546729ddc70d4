"""Sentences, with their words and mentions."""

import re
from dataclasses import dataclass

from scenthound.plugins.people.lexicon import Lexicon, Sort
from scenthound.plugins.people.mentions import Mention, find_mentions
from scenthound.plugins.people.phrases import Word, word_set, words_of

MAX_SENTENCE_CHARS = 800

_END = re.compile(r"(?<=[.!?]) (?=[A-Z])")
_ABBREVIATED = re.compile(
    r"\b(?:[A-Z]|Dr|Drs|Profs?|Mrs?|Ms|St|Ph|Sc|Tech|Eng|Engg|Phil|Stat|Pvt"
    r"|Dept|Govt|Univ|Inst|Ass(?:oc|t)|Hons|Ing|nat|Dra|Coll|Natl|Sr|Jr|Smt|Sci)\.$"
)
_QUOTED = re.compile(r'["“][^"“”]{12,400}["”]')
_OPENING = re.compile(r"(?:I|He|She|They|My|His|Her|Before|After|Prior|Previously|The|In)\b")
YEAR = re.compile(r"\b(?:19[4-9]|20[0-9])\d\b")
FIRST_PERSON = word_set("i i'm i've me my myself ich je ik eu mein meine mon mijn")
THIRD_PERSON = word_set("he she him his her he's she's himself herself er sie il elle hij zij ze")


@dataclass(slots=True)
class Sentence:
    text: str
    words: list[Word]
    mentions: list[Mention]

    def printed(self, mention: Mention) -> str:
        start, end = self.words[mention.first].start, self.words[mention.after - 1].end
        has_stop = mention.sort is Sort.DEGREE and "." in self.text[start:end] and self.text[end:][:1] == "."
        return self.text[start : end + has_stop]

    def key(self, index: int) -> str:
        return self.words[index].key if 0 <= index < len(self.words) else ""

    def has(self, *sorts: Sort) -> bool:
        return any(mention.sort in sorts for mention in self.mentions)

    def has_cue(self, *groups: str) -> bool:
        return any(mention.sort is Sort.CUE and mention.value in groups for mention in self.mentions)

    def year_of(self, mention: Mention) -> int | None:
        """The last year before the next degree or title; failing that, the last before this one."""
        start = self.words[mention.first].start
        starts = [self.words[m.first].start for m in self.mentions if m.sort in (Sort.DEGREE, Sort.TITLE)]
        stop = next((at for at in starts if at > start), len(self.text))
        years = YEAR.findall(self.text, start, stop)
        if not years and not any(at < start for at in starts):
            years = YEAR.findall(self.text, 0, start)
        return int(years[-1]) if years else None


def split_sentences(text: str) -> list[str]:
    sentences: list[str] = []
    for piece in _END.split(text):
        if sentences and _ABBREVIATED.search(sentences[-1][-8:]) and not _OPENING.match(piece):
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def parse(text: str, lexicon: Lexicon, own: frozenset[str] = frozenset()) -> Sentence:
    text = text[:MAX_SENTENCE_CHARS]
    # What stands in quotation marks is the title of a work, or somebody else's speech.
    words = words_of(_QUOTED.sub(lambda quoted: '"' * len(quoted[0]), text))
    return Sentence(text, words, find_mentions(text, words, lexicon, own))
