"""Proxies, from the usual environment variables."""

import urllib.request
from functools import lru_cache
from ipaddress import ip_address, ip_network

from yarl import URL

from scenthound.core import urls
from scenthound.errors import ScenthoundError


class Proxies:
    """Reads the environment once. aiohttp would do so for each request, and send ~/.netrc's passwords."""

    def __init__(self) -> None:
        settings = urllib.request.getproxies_environment()
        self._proxies = {
            scheme: _parse(settings[name], variable=f"{name.upper()}_PROXY")
            for scheme in ("http", "https")
            if (name := scheme if scheme in settings else "all") in settings
        }
        self._exceptions = tuple(settings.get("no", "").lower().replace(",", " ").split())

    def for_url(self, url: str) -> URL | None:
        proxy = self._proxies.get(url.partition(":")[0])
        return None if proxy is None or _is_excepted(urls.host_of(url), self._exceptions) else proxy


def _parse(address: str, variable: str) -> URL:
    try:
        proxy = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        proxy = URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        # The value is not shown, since it may hold a password.
        raise ScenthoundError(
            f"{variable} does not name an HTTP proxy. Set it to http://HOST:PORT, or unset it."
        )
    return proxy


@lru_cache(maxsize=10_000)
def _is_excepted(host: str, exceptions: tuple[str, ...]) -> bool:
    """NO_PROXY lists domains, hosts with a port, addresses and networks, or is "*"."""
    name = urls.name_of(host).strip("[]")
    for exception in exceptions:
        try:
            if ip_address(name) in ip_network(exception.strip("[]"), strict=False):
                return True
        except ValueError:
            suffix = "." + exception.lstrip("*.")
            if exception == "*" or f".{name}".endswith(suffix) or f".{host}".endswith(suffix):
                return True
    return False
