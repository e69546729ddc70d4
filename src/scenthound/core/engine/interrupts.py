"""Ctrl-C as a flag that a run polls.

Python raises `KeyboardInterrupt` in whatever code happens to be running, and drops it if that is a
finalizer or a weakref callback. So the first Ctrl-C only sets a flag, and is raised once the run has
stopped.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from scenthound.errors import ScenthoundError

_POLL_S = 0.1

T = TypeVar("T")


@dataclass
class _Handler:
    on_first: Callable[[], object] | None
    is_set: bool = False

    def __call__(self, *_: object) -> None:
        if self.is_set:
            raise KeyboardInterrupt
        self.is_set = True
        if self.on_first:
            self.on_first()


_handlers: list[_Handler] = []  # at most one, since signals belong to the process


@contextmanager
def deferred(on_first: Callable[[], object] | None = None) -> Iterator[None]:
    """Turn the first Ctrl-C in this block into `is_requested`, and raise it at the block's end.

    Without `on_first`, a handler that the program has installed is left alone.
    """
    earlier = signal.getsignal(signal.SIGINT)
    is_ours = on_first is not None or earlier is signal.default_int_handler
    if _handlers or not is_ours or threading.current_thread() is not threading.main_thread():
        yield
        return
    _handlers.append(handler := _Handler(on_first))
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
        _handlers.clear()
    if handler.is_set:
        raise KeyboardInterrupt


def is_requested() -> bool:
    return any(handler.is_set for handler in _handlers)


@contextmanager
def stopping(stop: Callable[[], object]) -> Iterator[None]:
    """Defer Ctrl-C, and from then on keep calling `stop`, so that a run which opens later stops too."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_S):
            if is_requested():
                with suppress(ScenthoundError):  # the run itself reports a database that fails
                    stop()

    watcher = threading.Thread(target=watch, daemon=True)
    with deferred():
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def finished(future: Future[T]) -> Future[T]:
    """Wait for work that cannot be stopped and is safe to abandon. Ctrl-C is raised here at once."""
    while not wait([future], _POLL_S).done:
        if is_requested():
            raise KeyboardInterrupt
    return future
