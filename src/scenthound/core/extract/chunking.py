"""Markdown cut into pieces for retrieval."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from xxhash import xxh3_64_hexdigest

MAX_CHUNK_CHARS = 4000
MAX_HEADING_CHARS = 200  # in a chunk's path

_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_TABLE_HEAD = re.compile(r"\|.*\n\|[-:| ]+\n")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*+\)")
_INLINE_MARKUP = re.compile(r"\\([^\w\s]|_)|`([^`]*)`|\*+")


@dataclass(frozen=True, slots=True)
class Chunk:
    key: str  # distinct within a page; made from the headings, so edits to other sections leave it
    headings: tuple[str, ...]  # from the top level down
    text: str


def chunks(markdown: str, max_chars: int = MAX_CHUNK_CHARS) -> Iterator[Chunk]:
    """Cut at headings and then, where a section is longer than `max_chars`, between its blocks."""
    seen: Counter[tuple[str, ...]] = Counter()
    for headings, blocks in _sections(markdown):
        seen[headings] += 1
        pieces = (piece for block in blocks for piece in _fitted(block, max_chars))
        for number, text in enumerate(_packed(pieces, "\n\n", max_chars)):
            name = "\n".join((*headings, f"{seen[headings]}.{number}"))
            yield Chunk(xxh3_64_hexdigest(name.encode()), headings, text)


def _sections(markdown: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Each heading path with its blocks. A heading with only subsections under it opens the first."""
    path: dict[int, str] = {}
    blocks: list[str] = []
    has_body = False
    for block in _blocks(markdown):
        if heading := _HEADING.fullmatch(block):
            level = len(heading[1])
            if has_body or level <= max(path, default=0):
                yield tuple(path.values()), blocks
                blocks = []
            path = {above: name for above, name in path.items() if above < level} | {
                level: _plain(heading[2])
            }
        has_body = heading is None
        blocks.append(block)
    yield tuple(path.values()), blocks


def _blocks(markdown: str) -> Iterator[str]:
    """Headings, and runs of lines between blank lines. Inside a code fence, neither counts."""
    lines: list[str] = []
    opening = ""
    for line in markdown.split("\n"):
        fence = _FENCE.match(line)
        if opening:
            if fence and fence[1].startswith(opening) and not fence[2].strip():
                opening = ""
        elif fence:
            opening = fence[1]
        elif not line.strip() or _HEADING.match(line):
            yield from filter(str.strip, ("\n".join(lines), line))
            lines = []
            continue
        lines.append(line)
    if lines:
        yield "\n".join(lines)


def _fitted(block: str, max_chars: int) -> Iterator[str]:
    """Cut a block that is too long between lines. Each part repeats its fence or its table's head."""
    if len(block) <= max_chars:
        yield block
        return
    start = end = ""
    first, last = block.partition("\n")[0], block.rpartition("\n")[2]
    if _FENCE.match(first) and _FENCE.match(last):
        start, end = f"{first}\n", f"\n{last}"
    elif head := _TABLE_HEAD.match(block):
        start = head[0]
    if len(start + end) > max_chars // 2:
        start = end = ""
    room = max_chars - len(start + end)
    lines = block.removeprefix(start).removesuffix(end).split("\n")
    for part in _packed((piece for line in lines for piece in _wrapped(line, room)), "\n", room):
        if part.strip():
            yield start + part + end


def _wrapped(line: str, max_chars: int) -> Iterator[str]:
    start = 0
    while len(line) - start > max_chars:
        end = line.rfind(" ", start + max_chars // 2, start + max_chars) + 1 or start + max_chars
        yield line[start:end]
        start = end
    yield line[start:]


def _packed(pieces: Iterable[str], separator: str, max_chars: int) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for piece in pieces:
        if batch and size + len(piece) > max_chars:
            yield separator.join(batch)
            batch, size = [], 0
        batch.append(piece)
        size += len(piece) + len(separator)
    if batch:
        yield separator.join(batch)


def _plain(heading: str) -> str:
    words = _LINK.sub(r"\1", heading[: 10 * MAX_HEADING_CHARS])
    return _INLINE_MARKUP.sub(r"\1\2", words).strip()[:MAX_HEADING_CHARS]
