"""The program that each of the pool's processes runs: parcels of jobs in, their visits out, in order."""

import faulthandler
import gc
import os
import signal
import struct
import sys
from collections.abc import Iterator
from typing import BinaryIO

from msgspec import msgpack

from scenthound.core.engine.parsing import Job, Parser
from scenthound.core.focus.trained import Trained
from scenthound.errors import PluginError
from scenthound.settings import Settings

MAX_ANALYSIS_S = 60
LENGTH = struct.Struct("<Q")

# The settings, whether the order reads links, and any trained classifier.
Greeting = tuple[dict[str, object], bool, bytes | None]
Task = tuple[list[Job], bytes | None, list[int]]  # with any newer model, and the URLs settled since the last


def framed(message: object) -> bytearray:
    frame = bytearray(LENGTH.size)
    msgpack.Encoder().encode_into(message, frame, LENGTH.size)
    LENGTH.pack_into(frame, 0, len(frame) - LENGTH.size)
    return frame


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the worker decides what Ctrl-C means
    messages, answers = _messages(sys.stdin.buffer), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not be taken for a visit
    values, reads_links, trained = msgpack.decode(next(messages), type=Greeting)
    settings = Settings(**values)
    parser = Parser(
        settings, reads_links=reads_links, classifier=Trained.from_bytes(trained) if trained else None
    )
    gc.freeze()
    answers.write(framed(None))
    answers.flush()
    for jobs, model, settled in map(msgpack.Decoder(Task).decode, messages):
        parser.update(model, settled)
        # This watchdog needs no turn from the interpreter, so it also ends a hang in native code.
        faulthandler.dump_traceback_later(MAX_ANALYSIS_S, exit=True)
        try:
            visits: object = parser.parse(jobs)
        except PluginError as error:
            visits = str(error)
        faulthandler.cancel_dump_traceback_later()
        answers.write(framed(visits))
        answers.flush()


def _messages(stream: BinaryIO) -> Iterator[bytes]:
    while header := stream.read(LENGTH.size):
        yield stream.read(*LENGTH.unpack(header))
