"""The cookies of a crawl, held in memory only.

Each site has a jar of its own. So a look-up costs the same however many sites there are, no site
can set a cookie for a public suffix, and no flood of cookies can push out the user's sign-in.
"""

from collections import OrderedDict
from collections.abc import Sequence
from http.cookies import Morsel

from aiohttp import CookieJar
from yarl import URL

from scenthound.core import urls
from scenthound.core.fetch.credentials import Credentials

MAX_COOKIES = 20_000  # past this, the sites that were used longest ago lose theirs

_Site = tuple[str, int | None]  # a registrable domain, and a port other than the default


class Cookies:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._signed_in: dict[_Site, CookieJar] = {}
        self._anonymous: OrderedDict[_Site, CookieJar] = OrderedDict()
        self._sizes: dict[_Site, int] = {}
        self._total = 0

    def header_for(self, url: URL) -> str:
        jar = self._jar(url)
        if jar is None:
            return ""
        return "; ".join(f"{name}={cookie.coded_value}" for name, cookie in jar.filter_cookies(url).items())

    def keep(self, url: URL, set_cookies: Sequence[str]) -> None:
        site, jar = _site_of(url), self._jar(url)
        if jar is None:
            jar = self._anonymous[site] = _new_jar()
        jar.update_cookies_from_headers(set_cookies, url)
        if self._anonymous.get(site) is jar:
            size = len(jar) + 1  # an empty jar takes room too
            self._total += size - self._sizes.get(site, 0)
            self._sizes[site] = size
            while self._total > MAX_COOKIES:
                self._total -= self._sizes.pop(self._anonymous.popitem(last=False)[0])

    def _jar(self, url: URL) -> CookieJar | None:
        if not (self._anonymous or self._credentials):
            return None
        site = domain, _ = _site_of(url)
        if self._credentials.may_send_cookies(url.scheme, domain):
            if site not in self._signed_in:
                self._signed_in[site] = self._users_jar(domain)
            return self._signed_in[site]
        if site in self._anonymous:
            self._anonymous.move_to_end(site)
        return self._anonymous.get(site)

    def _users_jar(self, domain: str) -> CookieJar:
        jar = _new_jar()
        for cookie in self._credentials.cookies_for(domain):
            morsel: Morsel[str] = Morsel()
            morsel.set(cookie.name, cookie.value, cookie.value)
            morsel["path"], morsel["secure"] = cookie.path, cookie.is_secure
            morsel["domain"] = cookie.host if cookie.covers_subdomains else ""
            jar.update_cookies([(cookie.name, morsel)], URL(f"https://{cookie.host}/", encoded=True))
        return jar


def _new_jar() -> CookieJar:
    return CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" admits hosts that are IP addresses


def _site_of(url: URL) -> _Site:
    return urls.domain_of(url.raw_authority), url.explicit_port
