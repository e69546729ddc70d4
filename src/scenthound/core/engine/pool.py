"""Processes that analyse pages. A page that crashes or hangs one costs only itself.

They are plain child processes, not `multiprocessing`'s: those would run the user's script again on
macOS and Windows, cannot be given each their own news, and all break when one does.

Jobs go in parcels, which are analysed faster than single pages. An idle process gets whatever waits,
and a busy one a full parcel to go on with.
"""

import asyncio
import math
import os
import sys
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import msgpack

from scenthound.core.engine.parsing import MAX_SEEN, Job, Parser, unreadable
from scenthound.core.engine.pool_process import LENGTH, framed
from scenthound.core.focus.classifier import Classifier
from scenthound.core.focus.trained import Trained
from scenthound.core.visits import Visit
from scenthound.errors import PluginError, ScenthoundError
from scenthound.settings import Settings

MAX_PROCESSES = 8  # unless the user asks for more: one event loop cannot feed them
_PARCEL_JOBS, _PARCEL_BYTES = 32, 1 << 20
_QUEUE_TO_GROW = 3
_BLOATING_BYTES = 8 << 20  # a process that has answered with so much is replaced, which frees its memory
_VISITS = msgpack.Decoder(list[Visit] | str)  # or the message of a PluginError
_PROGRAM = (
    "import gc, sys; gc.set_threshold(50_000); sys.path[:] = sys.argv[1:]; "
    "from scenthound.core.engine.pool_process import main; main()"
)
# Left to itself, glibc hands each large page's memory back to the system, and faults it in again.
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
}


class _Ticket(NamedTuple):
    job: Job
    done: asyncio.Future[Visit]
    size: int  # its share of a parcel's bytes


@dataclass
class _Child:
    model: bytes | None
    settled: list[int] = field(default_factory=list)
    parcels: deque[list[_Ticket]] = field(default_factory=deque)
    pipe: asyncio.StreamWriter | None = None  # once it is ready

    @property
    def is_open(self) -> bool:
        return self.pipe is not None and not self.pipe.is_closing()


class Pool:
    def __init__(
        self, settings: Settings, *, reads_links: bool, classifier: Classifier | None = None
    ) -> None:
        trained = classifier.to_bytes() if isinstance(classifier, Trained) else None
        self._greeting = (vars(settings), reads_links, trained)
        self._size = (
            min(os.cpu_count() or 1, MAX_PROCESSES) if settings.processes is None else settings.processes
        )
        if classifier and not trained:
            self._size = 0  # the user's own function cannot be sent to another process
        self._parser = (
            None if self._size else Parser(settings, reads_links=reads_links, classifier=classifier)
        )
        self._first = min(self._size, 1 if settings.delay else 2)  # without pauses, one soon falls behind
        self._runs_user_code = bool(settings.plugins or settings.classifier)
        self._children: list[_Child] = []
        self._waiting: deque[_Ticket] = deque()
        self._waiting_bytes = 0
        self._model: bytes | None = None
        self._tasks = asyncio.TaskGroup()

    @property
    def is_full(self) -> bool:
        """Whether enough waits that more answers would only take up memory."""
        return self._parcels_waiting() >= max(self._size, 1)

    async def run(self) -> None:
        """Keep the processes until cancelled. More are started as jobs queue up."""
        async with self._tasks:
            for _ in range(self._first):
                self._start()
            await asyncio.Future()

    def update(self, model: bytes | None, settled: Sequence[int]) -> None:
        self._model = model or self._model
        if self._parser:
            self._parser.update(model, settled)
        for child in self._children:
            child.model = model or child.model
            child.settled += settled[: MAX_SEEN - len(child.settled)]

    async def parse(self, job: Job) -> Visit:
        if self._parser:
            return self._parser.parse([job])[0]
        loop = asyncio.get_running_loop()
        # A packed body may unpack to many times its size.
        size = len(job.response.body) * (4 if job.response.header("content-encoding") else 1)
        ticket = _Ticket(job, loop.create_future(), size)
        self._waiting.append(ticket)
        self._waiting_bytes += size
        loop.call_soon(self._hand_out)  # after the other answers that have come by now
        return await ticket.done

    def _parcels_waiting(self) -> float:
        return max(len(self._waiting) / _PARCEL_JOBS, self._waiting_bytes / _PARCEL_BYTES)

    def _hand_out(self) -> None:
        idle = [child for child in self._children if child.is_open and not child.parcels]
        while idle and self._waiting:
            share = math.ceil(len(self._waiting) / len(idle))
            self._send(idle.pop(), min(share, _PARCEL_JOBS))
        for child in self._children:
            if child.is_open and len(child.parcels) == 1 and self._parcels_waiting() >= 1:
                self._send(child, _PARCEL_JOBS)
        if len(self._children) < self._size and len(self._waiting) > _QUEUE_TO_GROW * len(self._children):
            self._start()

    def _send(self, child: _Child, most: int) -> None:
        assert child.pipe
        parcel: list[_Ticket] = []
        size = 0
        while self._waiting and len(parcel) < most and size < _PARCEL_BYTES:
            parcel.append(self._waiting.popleft())
            size += parcel[-1].size
        self._waiting_bytes -= size
        child.parcels.append(parcel)
        child.pipe.write(framed(([ticket.job for ticket in parcel], child.model, child.settled)))
        child.model, child.settled = None, []

    def _start(self) -> None:
        self._children.append(child := _Child(self._model))
        self._tasks.create_task(self._tend(child))

    async def _tend(self, child: _Child) -> None:
        process = await _spawn(shows_output=self._runs_user_code)
        assert process.stdin and process.stdout
        try:
            process.stdin.write(framed(self._greeting))
            await _receive(process.stdout)
            child.pipe = process.stdin
            while True:
                self._hand_out()
                _take_in(child, await _receive(process.stdout))
        except asyncio.IncompleteReadError:
            self._children.remove(child)
        finally:
            if process.returncode is None:
                process.kill()
            await process.communicate()
        if not child.pipe:
            raise ScenthoundError(
                "A process for reading pages could not start. Crawl with --processes 0 to see why."
            )
        self._salvage(child.parcels)

    def _salvage(self, parcels: deque[list[_Ticket]]) -> None:
        """The first parcel killed its process. Its jobs go again one by one, which shows the culprit."""
        suspects = parcels.popleft() if parcels else []
        if len(suspects) == 1:
            culprit = suspects.pop()
            _finish(culprit, unreadable(culprit.job, "reading it crashed the parser, or took too long"))
        again = [ticket._replace(size=_PARCEL_BYTES) for ticket in suspects]
        again += [ticket for parcel in parcels for ticket in parcel]
        self._waiting.extendleft(reversed(again))
        self._waiting_bytes += sum(ticket.size for ticket in again)
        self._hand_out()


async def _spawn(*, shows_output: bool) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", _PROGRAM, *sys.path),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=None if shows_output else asyncio.subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
        limit=_PARCEL_BYTES,
        pipesize=_PARCEL_BYTES,
    )


async def _receive(stream: asyncio.StreamReader) -> bytes:
    (length,) = LENGTH.unpack(await stream.readexactly(LENGTH.size))
    return await stream.readexactly(length)


def _take_in(child: _Child, answer: bytes) -> None:
    if child.pipe and len(answer) > _BLOATING_BYTES:
        child.pipe.close()
    if isinstance(visits := _VISITS.decode(answer), str):
        raise PluginError(visits)
    for ticket, visit in zip(child.parcels.popleft(), visits, strict=True):
        _finish(ticket, visit)


def _finish(ticket: _Ticket, visit: Visit) -> None:
    if not ticket.done.cancelled():
        ticket.done.set_result(visit)
