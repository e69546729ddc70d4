"""Which URLs a crawl may request, by the user's settings. A refusal names its exact rule."""

import re
from collections.abc import Iterable

from scenthound.core.frontier.noise import noise_in
from scenthound.core.safety import Guard
from scenthound.core.suppression import Suppressions
from scenthound.core.urls import domain_of, host_of, name_of, origin_of, path_of
from scenthound.core.values import Link
from scenthound.core.visits import Ending, Lead, Outlink, Role, Rule, Source, skipped
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings

MAX_REDIRECTS = 10

_FINAL_RULES = (Rule.PATTERN, Rule.FILE_TYPE, Rule.BLOCKED, Rule.FORGOTTEN, Rule.ROBOTS, Rule.UNSAFE)
_OTHER_DOMAINS = {"gb": ("uk",), "us": ("edu", "gov", "mil")}  # besides the country's own code

# Suffixes that pages have too, such as those of Node.js and Character.ai, are left to the response.
_UNREADABLE = frozenset(
    """7z aac aiff apk avi avif bin bmp bz2 deb dll dmg dvi eot eps exe flac flv
    gif gz hqx ico iso jar jpe jpeg jpg m4a m4v mid mkv mov mp3 mp4 mpeg mpg msi ogg ogv
    otf png ps psd rar rpm svg swf tar tgz tif tiff ttf wasm wav webm webp whl wma wmv woff woff2
    xbm xz z zip zst""".split()  # noqa: SIM905
)


def twin_of(host: str) -> str:
    """Return the same site under its other usual name, to which a seed often redirects."""
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


class Scope:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._guard = Guard(settings.seeds, self._include, is_signed_in=settings.may_sign_in)
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        self._blocked = tuple(f".{host.lower()}" for host in settings.blocked_hosts)
        self._forgotten = Suppressions(settings.forgotten)
        self._folders: dict[str, set[str]] = {}
        for seed in settings.seeds:
            self._folders.setdefault(host_of(seed), set()).add(folder_of(seed))
        self._twins = {twin_of(host): folders for host, folders in self._folders.items()}
        self._own_hosts = frozenset([*self._folders, *self._twins])
        self._countries = tuple(suffix for code in settings.countries for suffix in _domains_of(code))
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
        return is_listed or self._forgotten.covers(url)

    def hazard_of(self, link: Link) -> str:
        """Return the value of `Lead.hazard` for the URL that this link leads to."""
        return self._guard.evidence(link)

    def refusal(self, lead: Lead) -> Ending | None:
        settings, url = self._settings, lead.url
        if self.is_blocked(url):
            if self._forgotten.covers(url):
                return skipped(Rule.FORGOTTEN, "it was forgotten")
            return skipped(Rule.BLOCKED, f"{host_of(url)} is among the blocked hosts")
        if lead.redirects > MAX_REDIRECTS:
            return skipped(Rule.REDIRECTS, f"more than {MAX_REDIRECTS} redirects in a row")
        if lead.source is Source.SEED and not lead.redirects:
            return None
        if lead.extra_hops > settings.extra_hops and not self.holds(url, lead.role):
            if self._is_abroad(host_of(url)):
                return skipped(Rule.SCOPE, f"not under {', '.join(self._countries)} (--country)")
            return skipped(
                Rule.SCOPE, f"outside the {settings.scope} of every seed (--scope {settings.scope})"
            )
        if settings.max_depth is not None and lead.depth > settings.max_depth:
            return skipped(Rule.DEPTH, f"at depth {lead.depth}, past --max-depth {settings.max_depth}")
        for pattern in self._exclude:
            if pattern.search(url):
                return skipped(Rule.PATTERN, f"matches --exclude {pattern.pattern}")
        if hazard := self._hazard(lead):
            return skipped(Rule.UNSAFE, hazard)
        if lead.role is not Role.PAGE or lead.source is Source.SEED:
            return None
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return skipped(Rule.PATTERN, f"matches no --include ({', '.join(settings.include)})")
        name, _, suffix = path_of(url).rpartition("/")[2].lower().rpartition(".")
        if name and suffix in _UNREADABLE and ":" not in name:  # a wiki's File:Tern.jpg is a page
            return skipped(Rule.FILE_TYPE, f"a .{suffix} file has no text that can be read")
        if settings.scope == "any" and not self._include and (kind := noise_in(url, self._own_hosts)):
            return skipped(Rule.PATTERN, f"{kind}, which --scope any skips unless it is a seed or included")
        return None

    def _hazard(self, lead: Lead) -> str:
        """Return why a request for this URL may change the site, unless the user has asked for it."""
        if lead.role is Role.ROW or (lead.role is Role.QUERY and not lead.redirects):
            return ""  # its form has been judged
        return self._guard.refusal(lead.url, "" if lead.redirects else lead.anchor, lead.hazard)

    def is_final(self, outlink: Outlink) -> bool:
        """Return whether a link is refused, and no later link to the same URL could be let through."""
        settings, (lead, refusal) = self._settings, outlink
        if refusal and refusal.reason == Rule.SCOPE:
            may_enter = settings.extra_hops or settings.sets_relevance or settings.languages
            return not (may_enter or host_of(lead.url) in self._twins)
        return bool(refusal and refusal.reason in _FINAL_RULES)

    def _is_abroad(self, host: str) -> bool:
        return bool(self._countries) and host not in self._own_hosts and not _is_under(host, self._countries)

    def holds(self, url: str, role: Role = Role.PAGE) -> bool:
        host = host_of(url)
        if self._is_abroad(host):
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
