"""Where the archive's files lie: in a folder, or at any fsspec address."""

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from scenthound.errors import ScenthoundError


class LocalStorage:
    def __init__(self, path: Path) -> None:
        self.path = path

    def sizes(self) -> dict[str, int]:
        return {file.name: file.stat().st_size for file in self.path.glob("*.warc.gz")}

    def read(self, name: str, offset: int, length: int) -> bytes:
        with (self.path / name).open("rb") as file:
            file.seek(offset)
            return file.read(length)

    def create(self, name: str, chunks: Iterable[bytes]) -> None:
        """Write a file durably. After a failure, there is no file."""
        if not self.path.is_dir():
            self.path.mkdir(parents=True, exist_ok=True)
            _sync_folder(self.path.parent)
        try:
            with (self.path / name).open("wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with contextlib.suppress(OSError):
                self.remove(name)
            raise
        _sync_folder(self.path)

    def append(self, name: str, data: bytes, *, at: int) -> None:
        """Append durably. After a failure, the file ends with a whole record as it did before."""
        try:
            with (self.path / name).open("r+b") as file:
                file.seek(at)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with contextlib.suppress(OSError):
                self.truncate(name, at)
            raise

    def truncate(self, name: str, length: int) -> None:
        os.truncate(self.path / name, length)

    def rename(self, name: str, new_name: str) -> None:
        (self.path / name).replace(self.path / new_name)
        _sync_folder(self.path)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)


class RemoteStorage:
    """An object store publishes a file only when it is closed, so its files are never appended to."""

    def __init__(self, address: str) -> None:
        from fsspec.core import url_to_fs

        try:
            self._files, root = url_to_fs(address)
        except (ImportError, ValueError) as error:
            raise ScenthoundError(
                f"Cannot open an archive at {address.partition('://')[0]}://: {error}. "
                "Check the address, and install the fsspec driver for it."
            ) from None
        self._root = root.rstrip("/")

    def sizes(self) -> dict[str, int]:
        self._files.invalidate_cache()
        try:
            entries = self._files.ls(self._root, detail=True)
        except FileNotFoundError:
            return {}
        return {entry["name"].rpartition("/")[2]: entry["size"] for entry in entries}

    def read(self, name: str, offset: int, length: int) -> bytes:
        return cast(bytes, self._files.cat_file(f"{self._root}/{name}", start=offset, end=offset + length))

    def create(self, name: str, chunks: Iterable[bytes]) -> None:
        try:
            file = self._files.open(f"{self._root}/{name}", "wb")
        except FileNotFoundError:  # a store with real folders, such as SFTP
            self._files.makedirs(self._root, exist_ok=True)
            file = self._files.open(f"{self._root}/{name}", "wb")
        with file:
            for chunk in chunks:
                file.write(chunk)

    def rename(self, name: str, new_name: str) -> None:
        self._files.mv(f"{self._root}/{name}", f"{self._root}/{new_name}")

    def remove(self, name: str) -> None:
        self._files.rm_file(f"{self._root}/{name}")


def _sync_folder(path: Path) -> None:
    if sys.platform != "win32":  # Windows cannot open a folder, and NTFS journals new names itself
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
