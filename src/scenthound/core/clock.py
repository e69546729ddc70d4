"""A clock for pauses and deadlines, which never steps back when the system's clock is set."""

import time

_offset_s = time.time() - time.monotonic()


def steady_time() -> float:
    """Return the system's time, plus any steps back that it has made since this process began.

    Unlike `time.monotonic`, it counts the time for which the machine slept.
    """
    global _offset_s
    wall, elapsed = time.time(), time.monotonic()
    _offset_s = max(_offset_s, wall - elapsed)
    return elapsed + _offset_s
