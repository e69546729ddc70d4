"""The command line. Results go to standard output, and everything else to standard error.

These modules import only Typer at the top, so that `--help` is quick.
"""

import errno
import gc
import logging
import os
import sys

from scenthound.cli import (
    crawl,  # noqa: F401
    serve,  # noqa: F401
    status,  # noqa: F401
)
from scenthound.cli.app import app, say
from scenthound.core import process
from scenthound.errors import ScenthoundError
from scenthound.plugins.alerts import commands as alerts  # noqa: F401
from scenthound.plugins.check import commands as check  # noqa: F401
from scenthound.plugins.cluster import commands as cluster  # noqa: F401
from scenthound.plugins.demo import commands as demo  # noqa: F401
from scenthound.plugins.export import commands as export  # noqa: F401
from scenthound.plugins.forget import commands as forget  # noqa: F401
from scenthound.plugins.forms import commands as forms  # noqa: F401
from scenthound.plugins.lab import commands as study  # noqa: F401
from scenthound.plugins.people import commands as people  # noqa: F401
from scenthound.plugins.refresh import commands as refresh  # noqa: F401
from scenthound.plugins.refresh import history_commands as history  # noqa: F401
from scenthound.plugins.review import commands as teaching  # noqa: F401
from scenthound.plugins.search import commands as search  # noqa: F401


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small, and its idle threads spin
    gc.set_threshold(50_000)  # at the usual 700, a twentieth of a crawl's time goes to looking for cycles
    process.tune()
    logging.basicConfig(format="%(message)s")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="scenthound", windows_expand_args=False)  # * belongs to queries and patterns
    except ScenthoundError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        advice = "Free some space" if error.errno == errno.ENOSPC else "Check the path and its permissions"
        say(f"Error: {error}. {advice}, and run the command again.")
        sys.exit(1)
    finally:
        gc.freeze()  # the process is ending, and need not search its objects for cycles first
