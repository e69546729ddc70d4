"""A folder with one Markdown file for each page.

The files are all written aside first, so a failure on the way leaves an earlier export as it was.
A file is deleted only if the folder's own list says that an export wrote it.
"""

import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from xxhash import xxh3_64_hexdigest

from scenthound.core import urls
from scenthound.core.files.atomic import atomic, explaining
from scenthound.core.files.drafts import draft_folder, remove_abandoned
from scenthound.core.files.json_values import json_line
from scenthound.errors import ScenthoundError

LISTING = ".scenthound-export"
_MAX_SLUG_CHARS = 50  # two of them and a hash leave room for the folder in Windows' 260
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_OUR_NAME = re.compile(r"[\w-][\w.-]*/[\w-]+-[0-9a-f]{16}\.md")


def write_markdown_folder(rows: Iterable[Mapping[str, object]], path: Path | str) -> int:
    """Write each row's `markdown`, or else its `text`, under front matter made of its other fields."""
    if str(path) == "-":
        raise ScenthoundError("Markdown files need a folder, not standard output. Name one with -o.")
    with explaining(path):
        folder = Path(path).expanduser().resolve()
        if folder.exists() and not folder.is_dir():
            raise ScenthoundError(f"{path} is a file, and Markdown files need a folder. Choose another name.")
        remove_abandoned(folder)
        with tempfile.TemporaryFile(dir=next(filter(Path.exists, (folder, *folder.parents)))) as spool:
            count = _spool_pages(rows, spool)
            with draft_folder(folder / "export" if folder.exists() else folder) as draft:
                _write_pages(spool, draft)
                if folder.exists():
                    _merge(draft, folder)
                else:
                    draft.rename(folder)
    return count


def _spool_pages(rows: Iterable[Mapping[str, object]], spool: IO[bytes]) -> int:
    """Do the slow work into a file without a name, which a kill cannot leave behind."""
    count = 0
    for row in rows:
        name, page = name_of(str(row["url"]), str(row.get("id", ""))), _page(row).encode(errors="replace")
        spool.write(f"{name} {len(page)}\n".encode() + page)
        count += 1
    spool.seek(0)
    return count


def _write_pages(spool: IO[bytes], draft: Path) -> None:
    with (draft / LISTING).open("w", encoding="utf-8") as listing:
        while line := spool.readline():
            name, _, size = line.decode().rpartition(" ")
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(spool.read(int(size)))
            print(name, file=listing)


def _page(row: Mapping[str, object]) -> str:
    facts = (f"{key}: {json_line(value)}\n" for key, value in row.items() if key not in ("markdown", "text"))
    body = str(row.get("markdown") or row.get("text") or "")
    return f"---\n{''.join(facts)}---\n\n{body.rstrip()}\n"


def name_of(url: str, page_id: str) -> str:
    """Return `HOST/PATH-HASH.md`. The hash separates pages whose names differ only in case or punctuation."""
    host = _slug(urls.host_of(url), keep=".") or "host"
    page = _slug(re.sub(r"\.\w{2,5}$", "", unquote(urls.path_of(url)))) or "index"
    digest = xxh3_64_hexdigest(f"{page_id} {url}".encode())
    return f"{'_' if _DEVICES.match(host) else ''}{host}/{page}-{digest}.md"


def _slug(text: str, keep: str = "") -> str:
    words = re.sub(rf"[^\w{keep}]+", "-", unicodedata.normalize("NFKC", text).lower())
    return words.strip("-.")[-_MAX_SLUG_CHARS:].strip("-.")


def _merge(draft: Path, folder: Path) -> None:
    """Move the new files in and drop those of pages that are gone. Safe to repeat after a kill."""
    stale = [name for name in _listed(folder) if not (draft / name).exists()]
    with atomic(folder / LISTING) as listing:
        listing.writelines(f"{name}\n".encode() for name in chain(stale, _listed(draft)))
    for name in _listed(draft):
        (folder / name).parent.mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # a page that came twice has been moved already
            (draft / name).replace(folder / name)
    for name in stale:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # it still holds other files
            (folder / name).parent.rmdir()
    (draft / LISTING).replace(folder / LISTING)


def _listed(folder: Path) -> Iterator[str]:
    if (folder / LISTING).exists():
        with (folder / LISTING).open(encoding="utf-8", errors="replace") as listing:
            yield from filter(_OUR_NAME.fullmatch, map(str.strip, listing))
