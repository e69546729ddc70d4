"""Process-wide tuning, for the processes that are our own: the command line's and Ray's workers.

The library never calls this, because the process that imports it belongs to its user.
"""

import asyncio.sslproto
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

_WANTED_FILES = 10_240  # the most that macOS grants
_TLS_BUFFER_BYTES = 64 << 10
_TRIM_EVERY_S = 5.0


def tune() -> None:
    # asyncio gives every TLS connection a buffer of 256 KiB, and has no setting for it. A record has 16.
    asyncio.sslproto.SSLProtocol.max_size = _TLS_BUFFER_BYTES
    _raise_file_limit()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        threading.Thread(target=_keep_trimming, args=(trim,), name="malloc_trim", daemon=True).start()


def _raise_file_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(_WANTED_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(OSError, ValueError):  # the crawl then keeps within the limit that it has
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _keep_trimming(trim: Callable[[int], int]) -> None:
    """glibc keeps what short-lived threads, such as Tantivy's, have freed, which comes to hundreds of MB."""
    while True:
        time.sleep(_TRIM_EVERY_S)
        trim(0)
