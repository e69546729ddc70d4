"""Which URLs belong to a crawl: those near its seeds, in its countries, and not blocked or forgotten."""

import re
from collections.abc import Iterable

from scenthound.core.suppression import Suppressions
from scenthound.core.urls import domain_of, host_of, name_of, origin_of, path_of
from scenthound.core.visits import Lead, Role, Source
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings

MAX_REDIRECTS = 10

_OTHER_DOMAINS = {"gb": ("uk",), "us": ("edu", "gov", "mil")}  # besides the country's own code


def twin_of(host: str) -> str:
    """Return the same site under its other usual name, to which a seed often redirects."""
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


class Scope:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._blocked = tuple(f".{host.lower()}" for host in settings.blocked_hosts)
        self.forgotten = Suppressions(settings.forgotten)
        self._folders: dict[str, set[str]] = {}
        for seed in settings.seeds:
            self._folders.setdefault(host_of(seed), set()).add(folder_of(seed))
        self._twins = {twin_of(host): folders for host, folders in self._folders.items()}
        self.own_hosts = frozenset([*self._folders, *self._twins])
        self.countries = tuple(suffix for code in settings.countries for suffix in _domains_of(code))
        self._secure_origins = {origin_of(seed) for seed in settings.seeds if seed.startswith("https:")}
        is_by_domain = settings.scope == "domain"
        self._domains = {domain_of(host_of(seed)) for seed in settings.seeds} if is_by_domain else set()

    def hops_to(self, url: str, parent: Lead, *, is_redirect: bool = False) -> int:
        """Return the number of links in a row outside the scope, once `url` is followed from `parent`."""
        if self.holds(url):
            return 0
        # A seed's twin comes into the scope only by the seed's own redirect.
        if not parent.extra_hops and self.is_twin(url):
            is_seeds_redirect = is_redirect and parent.source is Source.SEED
            if is_seeds_redirect or host_of(url) == host_of(parent.url):
                return 0
        return parent.extra_hops + 1

    def is_twin(self, url: str) -> bool:
        """Return whether a URL would be in scope under its host's other name, with or without `www.`."""
        folders = self._twins.get(host_of(url))
        return folders is not None and (self._settings.scope != "prefix" or _is_within(url, folders))

    def preferred(self, url: str, found_on: str) -> str:
        """Spell a link as its host will, where that is plain, which saves a redirect or a copy."""
        if url.startswith("http:"):
            secure = f"https{url[4:]}"
            if origin_of(secure) in self._secure_origins or origin_of(secure) == origin_of(found_on):
                return secure
        return url

    def is_blocked(self, url: str) -> bool:
        is_listed = bool(self._blocked) and _is_under(host_of(url), self._blocked)
        return is_listed or self.forgotten.covers(url)

    def is_abroad(self, host: str) -> bool:
        return bool(self.countries) and host not in self.own_hosts and not _is_under(host, self.countries)

    def holds(self, url: str, role: Role = Role.PAGE) -> bool:
        host = host_of(url)
        if self.is_abroad(host):
            return False
        match self._settings.scope:
            case "any":
                return True
            case "domain":
                return host in self._folders or domain_of(host) in self._domains
            case "prefix" if role is Role.PAGE:  # a sitemap or a search form may serve the whole host
                return _is_within(url, self._folders.get(host, ()))
            case _:
                return host in self._folders


def _domains_of(country: str) -> list[str]:
    code = country.strip().lower().removeprefix(".")
    if not re.fullmatch(r"(?:[a-z]+\.)?[a-z]{2}", code):
        raise ScenthoundError(f"{country!r} is not a country code. Give two letters, such as in, de or uk.")
    return [f".{each}" for each in (code, *_OTHER_DOMAINS.get(code, ()))]


def _is_within(url: str, folders: Iterable[str]) -> bool:
    return f"{path_of(url)}/".startswith(tuple(folders))


def _is_under(host: str, suffixes: tuple[str, ...]) -> bool:
    return f".{host}".endswith(suffixes) or f".{name_of(host)}".endswith(suffixes)


def folder_of(seed: str) -> str:
    """`/docs`, `/docs/` and `/docs/index.html` all stand for `/docs/`."""
    folder, _, last = path_of(seed).rpartition("/")
    is_file = re.search(r"\.[A-Za-z]\w*$", last)
    return f"{folder}/" if is_file or not last else f"{folder}/{last}/"
