"""Atomic writes: write beside the target and rename, so a reader sees the old file or the whole new one."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scenthound.core.files.drafts import draft_file
from scenthound.errors import ScenthoundError


@contextmanager
def atomic(path: Path | str) -> Iterator[BinaryIO]:
    """Yield a file that replaces the target only if the block succeeds. `-` is standard output."""
    with explaining(path):
        if str(path) == "-":
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        target = Path(path).expanduser()
        if target.is_dir():
            raise ScenthoundError(f"{path} is a folder. Give the name of a file to write.")
        if target.exists() and not target.is_file():  # a pipe or a device, which a rename would replace
            with target.open("wb") as stream:
                yield stream
            return
        with draft_file(target.resolve()) as file:  # a link stays a link
            yield file


@contextmanager
def explaining(path: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            advice = "Free some space, or export to another disk."
        elif isinstance(error, PermissionError):
            advice = "Close any program that has it open, or choose another place."
        else:
            advice = "Choose another place."
        raise ScenthoundError(f"Cannot write {path}: {error.strerror or error}. {advice}") from error
