"""Who may reach the app, and what they may do in it."""

import hmac
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self

from scenthound.core.inputs import parse_seeds
from scenthound.core.urls import host_of, name_of
from scenthound.errors import ScenthoundError

MIN_TOKEN_CHARS = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    names: frozenset[str] = frozenset()  # host names that it accepts, besides localhost
    is_exposed: bool = False  # it listens beyond loopback
    token: str | None = field(default=None, repr=False)
    read_only: bool = False
    allow_private: bool = False

    @classmethod
    def on(
        cls, host: str, names: Iterable[str], token: str | None, *, read_only: bool, allow_private: bool
    ) -> Self:
        """Return the rules for an app that listens on `host`, with a new token if it needs one."""
        if token and (len(token) < MIN_TOKEN_CHARS or not token.isascii()):
            raise ScenthoundError(
                f"The token needs {MIN_TOKEN_CHARS} or more ASCII characters. Set a longer SCENTHOUND_TOKEN."
            )
        given = {_name_in(name) for name in names}
        is_exposed = not _is_loopback(host)
        # A name means a proxy, which brings remote clients to loopback.
        needs_token = is_exposed or (given and not read_only)
        return cls(
            names=frozenset(given | ({host.lower(), socket.gethostname().lower()} if is_exposed else set())),
            is_exposed=is_exposed,
            token=token or (secrets.token_urlsafe(24) if needs_token else None),
            read_only=read_only,
            allow_private=allow_private,
        )

    def allows_host(self, host: str) -> bool:
        """Check the Host header. DNS rebinding can point another site's name here, but no IP address."""
        name = name_of(host.lower())
        return _is_loopback(name) or name in self.names or (self.is_exposed and _is_address(name))

    @property
    def cookie(self) -> str:
        """The name of the sign-in cookie. Browsers share cookies between ports, so each token has its own."""
        return f"scenthound_{self.key_for('cookie')[:8]}"

    def key_for(self, path: str) -> str:
        """Return a key that lets its holder read one path, such as a feed, and that hides the token."""
        return hmac.new((self.token or "").encode(), path.encode(errors="replace"), "sha256").hexdigest()[:32]

    def accepts_key(self, key: str, path: str) -> bool:
        return secrets.compare_digest(key.encode(errors="replace"), self.key_for(path).encode())

    def accepts(self, token: str) -> bool:
        return not self.token or secrets.compare_digest(token.encode(errors="replace"), self.token.encode())


def _name_in(typed: str) -> str:
    try:
        return name_of(host_of(parse_seeds([typed if "://" in typed else f"http://{typed}"])[0]))
    except ScenthoundError:
        raise ScenthoundError(f"{typed!r} is not a host name. Give one like search.example.org.") from None


def _is_address(name: str) -> bool:
    try:
        return bool(ip_address(name.strip("[]")))
    except ValueError:
        return False


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name.strip("[]")).is_loopback)
