"""A crawl or a refresh as a process of its own, which outlives whoever asked for it.

The folder holds one errand: the latest wish. Its process first stops whatever run is going, and gives up
as soon as the errand is no longer its own. So however quickly wishes follow each other, the last one wins.
"""

import os
import secrets
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from enum import StrEnum

import msgspec
from filelock import FileLock

from scenthound.core.engine.running import OnProgress, stop
from scenthound.core.files.atomic import atomic
from scenthound.core.folder import Folder
from scenthound.core.frontier import runs
from scenthound.errors import ScenthoundError
from scenthound.plugins.jobs import shared_pauses

LOG_NAME = "crawl.log"
_FILE_NAME = "errand.json"
_POLL_S = 0.1


class Job(StrEnum):
    CRAWL = "crawl"
    REFRESH = "refresh"
    REFRESH_ALL = "refresh-all"
    WATCH = "watch"


Work = Callable[[Job, OnProgress], object]


class Errand(msgspec.Struct, frozen=True):
    id: str
    job: Job
    given_at: float
    after_run: int  # once a later run has opened, the errand is no longer pending
    error: str | None = None
    shares_pauses: bool = False  # with the other collections in the folder above


def current(folder: Folder) -> Errand | None:
    try:
        with _turn(folder):
            return msgspec.json.decode((folder.path / _FILE_NAME).read_bytes(), type=Errand)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def cancel(folder: Folder) -> None:
    with _turn(folder):
        (folder.path / _FILE_NAME).unlink(missing_ok=True)


def send(folder: Folder, job: Job, *, shares_pauses: bool) -> None:
    errand = Errand(secrets.token_hex(8), job, time.time(), latest_run(folder), shares_pauses=shares_pauses)
    _save(folder, errand)
    _spawn(folder, errand.id)


def latest_run(folder: Folder) -> int:
    with folder.database.read() as db:
        return run.id if (run := runs.latest(db)) else 0


def _turn(folder: Folder) -> FileLock:
    return FileLock(folder.path / "errand.lock", is_singleton=True)  # a thread may take it again


def _save(folder: Folder, errand: Errand) -> None:
    with _turn(folder), atomic(folder.path / _FILE_NAME) as file:
        file.write(msgspec.json.encode(errand))


def _spawn(folder: Folder, errand: str) -> None:
    # In a session or group of its own, it gets neither the Ctrl-C nor the hang-up of our terminal.
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with (folder.path / LOG_NAME).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "scenthound", "errand", str(folder.path.absolute()), errand],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie


def carry_out(folder: Folder, id: str, work: Work) -> None:
    """The whole life of an errand's process."""

    def own() -> Errand | None:
        return errand if (errand := current(folder)) and errand.id == id else None

    def stop_if_replaced(_: object) -> None:
        if not own():
            stop(folder)

    error = None
    try:
        while own() and folder.is_crawling:
            stop(folder)
            time.sleep(_POLL_S)
        if errand := own():
            if errand.shares_pauses:
                os.environ[shared_pauses.VARIABLE] = str(
                    folder.path.absolute().parent / shared_pauses.FILE_NAME
                )
            work(errand.job, stop_if_replaced)
    except (ScenthoundError, OSError) as known:
        error = str(known)
    except Exception as bug:  # noqa: BLE001  nobody watches this process, so it leaves word
        traceback.print_exc()
        error = f"The crawl broke off with {type(bug).__name__}. The details are in {LOG_NAME}."
    if error:
        print(f"Error: {error}", file=sys.stderr)
    with _turn(folder):
        if (errand := own()) and error:
            _save(folder, msgspec.structs.replace(errand, error=error, after_run=latest_run(folder)))
        elif errand:
            cancel(folder)
