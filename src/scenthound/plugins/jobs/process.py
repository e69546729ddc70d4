"""Runs a crawl or a refresh as a background process, which outlives the one that started it.

A collection has at most one background job, and starting a job replaces the previous one. A job's process
first stops any run, and exits as soon as its job has been replaced. So the job that was started last wins.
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


class JobKind(StrEnum):
    CRAWL = "crawl"
    REFRESH = "refresh"
    REFRESH_ALL = "refresh-all"
    WATCH = "watch"


Work = Callable[[JobKind, OnProgress], object]


class BackgroundJob(msgspec.Struct, frozen=True):
    id: str
    kind: JobKind
    given_at: float
    after_run: int  # once a later run has opened, the job is no longer pending
    error: str | None = None
    shares_pauses: bool = False  # with the other collections in the folder above


def current(folder: Folder) -> BackgroundJob | None:
    try:
        with _lock(folder):
            return msgspec.json.decode((folder.path / _FILE_NAME).read_bytes(), type=BackgroundJob)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def cancel(folder: Folder) -> None:
    with _lock(folder):
        (folder.path / _FILE_NAME).unlink(missing_ok=True)


def start_job(folder: Folder, kind: JobKind, *, shares_pauses: bool) -> None:
    job = BackgroundJob(
        secrets.token_hex(8), kind, time.time(), latest_run(folder), shares_pauses=shares_pauses
    )
    _save(folder, job)
    _spawn(folder, job.id)


def latest_run(folder: Folder) -> int:
    with folder.database.read() as db:
        return run.id if (run := runs.latest(db)) else 0


def _lock(folder: Folder) -> FileLock:
    return FileLock(folder.path / "errand.lock", is_singleton=True)  # a thread may take it again


def _save(folder: Folder, job: BackgroundJob) -> None:
    with _lock(folder), atomic(folder.path / _FILE_NAME) as file:
        file.write(msgspec.json.encode(job))


def _spawn(folder: Folder, job: str) -> None:
    # In a session or group of its own, it gets neither the Ctrl-C nor the hang-up of our terminal.
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with (folder.path / LOG_NAME).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "scenthound", "job", str(folder.path.absolute()), job],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie


def run_job(folder: Folder, id: str, work: Work) -> None:
    """Wait for the collection's lock, do the job's work, and save any error for the web app to show."""

    def own() -> BackgroundJob | None:
        return job if (job := current(folder)) and job.id == id else None

    def stop_if_replaced(_: object) -> None:
        if not own():
            stop(folder)

    error = None
    try:
        while own() and folder.is_crawling:
            stop(folder)
            time.sleep(_POLL_S)
        if job := own():
            if job.shares_pauses:
                os.environ[shared_pauses.VARIABLE] = str(
                    folder.path.absolute().parent / shared_pauses.FILE_NAME
                )
            work(job.kind, stop_if_replaced)
    except (ScenthoundError, OSError) as known:
        error = str(known)
    except Exception as bug:  # noqa: BLE001  nobody watches this process, so the error is saved
        traceback.print_exc()
        error = f"The crawl broke off with {type(bug).__name__}. The details are in {LOG_NAME}."
    if error:
        print(f"Error: {error}", file=sys.stderr)
    with _lock(folder):
        if (job := own()) and error:
            _save(folder, msgspec.structs.replace(job, error=error, after_run=latest_run(folder)))
        elif job:
            cancel(folder)
