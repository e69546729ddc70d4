"""The app on a socket."""

import contextlib
import socket
from pathlib import Path

import uvicorn

from scenthound.errors import ScenthoundError
from scenthound.web.access import Access
from scenthound.web.app import create_app
from scenthound.web.middleware import MAX_ADDRESS_BYTES

_GRACE_S = 5


class Server:
    def __init__(self, path: Path, access: Access, host: str = "127.0.0.1", port: int = 0) -> None:
        """Bind the port at once, so that a failure is reported clearly and `url` is correct."""
        self.app = create_app(path, access)
        config = uvicorn.Config(
            self.app,
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
            h11_max_incomplete_event_size=4 * MAX_ADDRESS_BYTES,
        )
        self._server = uvicorn.Server(config)
        host = host.strip("[]")
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise ScenthoundError(
                f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
            ) from None
        # Accepted sockets inherit this. Without it, each response on a kept connection waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = "localhost" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}/"

    def run(self) -> None:
        with self._socket, contextlib.suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
