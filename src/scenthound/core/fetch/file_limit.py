"""How many sockets fit under the process's limit on open files, which is only 256 on macOS."""

import sys

_RESERVED = 96  # for the database, the archive, the index and the pool's pipes
_FEWEST, _MOST = 8, 1 << 16


def max_requests() -> int:
    """Return how many requests may be in flight. Some of them try two addresses at once."""
    return _spare_files() // 2


def max_idle_connections() -> int:
    return _spare_files() // 4


def _spare_files() -> int:
    if sys.platform == "win32":
        return _MOST
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _MOST if soft == resource.RLIM_INFINITY else max(soft - _RESERVED, _FEWEST)
