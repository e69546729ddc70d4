"""The spelling that all word lists share (lower case, without accents), and the words for searching."""

import re
import unicodedata

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans("_łıøđ", " liod")


def plain(text: str) -> str:
    """Spell `btnLöschen_1` as `btn loschen 1`."""
    text = _HUMP.sub(" ", text).casefold().translate(_LETTERS)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def any_of(*alternatives: str) -> re.Pattern[str]:
    """Compile alternatives that are separated by spaces. A `~` stands for a space or hyphen, or none."""
    return re.compile("|".join(" ".join(alternatives).split()).replace("~", "[ -]?"))


SEARCH = any_of(
    r"(?<!re)search \bfind query keyword look~(?:it\s)?up srch abfrage nachschlag 🔍 🔎 magnif(?:ier|ying)",
    r"\bsuch(?:e|en|begriff|wort)?\b suche finden busca busq",
    r"cherch trouver \btrova\b cerca\b pesquis procur zoek \bsok \bsog\b \bhaku \bhae\b szuk hled hlad keres",
    r"pretra[zg] iesko meklet \bcauta \bara(?:ma)?\b \bcari\b tim\skiem αναζητ поиск наити искать пошук",
    r"знаити търс 搜 検索 查询 查找 檢索 检索 查詢 검색 찾기 بحث جستجو חיפוש חפש खोज ค้นหา",
)
