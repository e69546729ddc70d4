"""The kinds of export, and which one a file's name asks for."""

from enum import StrEnum
from pathlib import Path

from scenthound.errors import ScenthoundError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    CHUNKS = "chunks"
    MARKDOWN = "markdown"
    WARC = "warc"
    WACZ = "wacz"
    SKIPPED = "skipped"
    GRAPHML = "graphml"
    LINKS = "links"
    RANKS = "ranks"


_BY_ENDING = {  # the more particular first
    ".chunks.jsonl": Format.CHUNKS,
    ".chunks.csv": Format.CHUNKS,
    ".skipped.jsonl": Format.SKIPPED,
    ".skipped.csv": Format.SKIPPED,
    ".links.csv": Format.LINKS,
    ".links.jsonl": Format.LINKS,
    ".ranks.csv": Format.RANKS,
    ".ranks.jsonl": Format.RANKS,
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".csv": Format.CSV,
    ".warc.gz": Format.WARC,
    ".warc": Format.WARC,
    ".wacz": Format.WACZ,
    ".graphml": Format.GRAPHML,
}
_OTHER_NAMES = {"md": Format.MARKDOWN, "ndjson": Format.JSONL, "warc.gz": Format.WARC}


def format_of(path: Path | str, given: str | None = None) -> Format:
    """The format that was named, or else the one that the path's ending implies."""
    names = ", ".join(Format)
    if given:
        name = given.strip().lower().lstrip(".")
        try:
            return _OTHER_NAMES.get(name) or Format(name)
        except ValueError:
            raise ScenthoundError(f"There is no format {given!r}. Choose from: {names}.") from None
    if str(path) == "-":
        return Format.JSONL
    for ending, found in _BY_ENDING.items():
        if Path(path).name.lower().endswith(ending):
            return found
    if Path(path).is_dir() or not Path(path).suffix:
        return Format.MARKDOWN
    raise ScenthoundError(
        f"The name {path} does not tell the format. End it in .jsonl, .csv, .chunks.jsonl, .warc.gz or "
        f".wacz, name a folder for Markdown files, or give --format with one of: {names}."
    )
