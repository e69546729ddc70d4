"""An archive without the records of some addresses. The original is never rewritten."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO

from fastwarc.warc import ArchiveIterator

from scenthound.archive.files import Archive
from scenthound.archive.reading import target_of


@contextmanager
def without(
    archive: Archive, lengths: Mapping[str, int], urls: Collection[str]
) -> Iterator[tuple[Archive, Mapping[str, int]]]:
    """A scratch copy that lacks those records, and the lengths of its files."""
    if not urls:
        yield archive, lengths
        return
    with tempfile.TemporaryDirectory() as scratch:
        kept = {}
        for file, length in lengths.items():
            with tempfile.TemporaryFile() as whole, (Path(scratch) / file).open("wb") as out:
                whole.writelines(archive.intact(file, length))
                _copy_others(whole, whole.tell(), urls, out)
                kept[file] = out.tell()
        yield Archive(scratch), kept


def _copy_others(whole: IO[bytes], length: int, urls: Collection[str], out: IO[bytes]) -> None:
    """Each record is a gzip member, and ends where the next begins."""
    whole.seek(0)
    starts = [(each.stream_pos, target_of(each) in urls) for each in ArchiveIterator(whole, parse_http=False)]
    for (start, is_withheld), (end, _) in pairwise([*starts, (length, True)]):
        if not is_withheld:
            whole.seek(start)
            out.write(whole.read(end - start))
