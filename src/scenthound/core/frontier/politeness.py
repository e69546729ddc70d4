"""When a host may be asked again.

Every request passes `begin` and `end`. A pause runs from the end of one answer to the start of the
next request, so it holds in the server's own log however the network delays either.

A host that throttles us gets a longer delay, which is kept for later runs and eases while all goes well.
A host that keeps failing or refusing gets ever longer rests, and is then parked for the run.
"""

from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from scenthound.core.urls import domain_of, host_of
from scenthound.core.values import Cause, Failure, Outcome, Response

MAX_OWN_PAUSE_S = 30.0
MAX_WAIT_S = 60.0  # a host that asks for a longer wait is parked for the next run
MAX_RETRY_AFTER_S = 86_400.0
FAILURES_TO_PARK = 5  # in a row, with 1, 2, 4 and 8 s between them
FAILING_S_TO_PARK = 35.0
MAX_ISOLATED_ERRORS = 3  # pages in a row that may be broken or refused before the host is thought to be
FIRST_THROTTLE_S = 1.0
MAX_HOSTS = 20_000
_MAX_FAILED_URLS = 16
_EASING = 0.8
_SUCCESSES_TO_EASE = 4  # doubled by each throttling, so that the delay settles
_MAX_THROTTLINGS = 8
_LEAST_THROTTLE_S = 0.05
_DOMAIN_SHARE, _ADDRESS_SHARE = 1 / 4, 1 / 8  # of the delay, between requests to one domain or address
_STRAINED = (429, 502, 503, 504)
_HOST_CAUSES = (Cause.NO_SUCH_HOST, Cause.CONNECTION, Cause.TLS, Cause.NO_ANSWER)


@dataclass(slots=True)
class HostRate:
    next_at: float = 0.0
    asked_delay_s: float = 0.0  # its Crawl-delay
    throttle_s: float = 0.0  # the delay that its 429s have taught
    throttlings: int = 0
    successes: int = 0  # since the last throttling or easing
    is_throttling: bool = False  # it has given a 429 and nothing good since
    usual_s: float = 0.0  # how long its answers take
    in_flight: int = 0
    address: str = ""
    failures: int = 0  # in a row
    failed_urls: tuple[str, ...] = ()  # those that failed or were refused since the last success
    failing_since: float = 0.0
    problem: str = ""  # the last failure's
    trouble: str = ""  # why it is parked, if it is


class RateLimiter:
    def __init__(self, delay_s: float, per_host: int) -> None:
        self._delay_s, self._per_host = delay_s, per_host
        self._hosts: dict[str, HostRate] = {}
        self._shared: dict[str, float] = {}  # when a domain or an address may be asked again

    def __getitem__(self, host: str) -> HostRate:
        return self._hosts.get(host) or self._hosts.setdefault(host, HostRate())

    def slots(self, host: str) -> int:
        """How many requests the host may have at once."""
        pace = self[host]
        return 1 if pace.asked_delay_s or pace.throttle_s or pace.failures else self._per_host

    def pause_s(self, host: str) -> float:
        # A slow answer suggests a strained server, so it earns a longer rest.
        pace = self[host]
        own_s = max(self._delay_s, min(2 * pace.usual_s, MAX_OWN_PAUSE_S)) if self._delay_s else 0.0
        return max(own_s, pace.asked_delay_s, pace.throttle_s)

    def ready_at(self, host: str) -> float:
        pace = self[host]
        if not self._delay_s:
            return pace.next_at
        return max(pace.next_at, self._shared.get(domain_of(host), 0), self._shared.get(pace.address, 0))

    def rest(self, host: str, until: float) -> None:
        self[host].next_at = max(self[host].next_at, until)

    def begin(self, host: str, now: float) -> None:
        pace = self[host]
        pace.in_flight += 1
        self.rest(host, now + self.pause_s(host))
        if self._delay_s:
            if pace.address:
                self._shared[pace.address] = now + self._delay_s * _ADDRESS_SHARE
            self._shared[domain_of(host)] = now + self._delay_s * _DOMAIN_SHARE

    def end(self, host: str, outcome: Outcome | None, now: float) -> None:
        """Note an answer, or with None a request that was abandoned."""
        pace = self[host]
        pace.in_flight -= 1
        if isinstance(outcome, Response):
            pace.address = outcome.address
            pace.usual_s = (pace.usual_s + outcome.took_s) / 2 if pace.usual_s else outcome.took_s
        if self.slots(host) == 1:
            self.rest(host, now + self.pause_s(host))
        if isinstance(outcome, Response) and outcome.status in _STRAINED:
            wait_s = retry_after_s(outcome.header("retry-after"), now)
            self.rest(host, now + wait_s)
            if wait_s > MAX_WAIT_S:
                pace.trouble = f"HTTP {outcome.status}, and asked for a wait of {wait_s:.0f} s"

    def recall_throttle(self, host: str, throttle_s: float) -> None:
        """Take up the delay that an earlier run learned."""
        pace = self[host]
        if throttle_s and not pace.throttlings:
            pace.throttle_s, pace.throttlings = throttle_s, 2

    def note(self, url: str, outcome: Outcome, *, began: float, now: float, wall: str = "") -> None:
        """Judge the host's health by a URL's first request. `wall` names a challenge or block."""
        host = host_of(url)
        if not (wall or is_bad_sign(outcome)):
            self.succeed(host)
            return
        pace = self[host]
        pace.failed_urls = (*pace.failed_urls[-_MAX_FAILED_URLS:], url)
        if isinstance(outcome, Response) and outcome.status == 429:
            self._throttle(host, now)
        if is_host_trouble(outcome) or len(pace.failed_urls) > MAX_ISOLATED_ERRORS:
            problem = outcome.cause if isinstance(outcome, Failure) else wall or f"HTTP {outcome.status}"
            self.fail(host, problem, began=began, now=now)

    def _throttle(self, host: str, now: float) -> None:
        """Double the delay, once for each run of 429s: those that follow the first may be its penalty."""
        pace = self[host]
        if not pace.is_throttling:
            pace.throttle_s = min(max(2 * self.pause_s(host), FIRST_THROTTLE_S), MAX_WAIT_S)
            pace.throttlings = min(pace.throttlings + 1, _MAX_THROTTLINGS)
            pace.is_throttling, pace.successes = True, 0
            self.rest(host, now + pace.throttle_s)

    def fail(self, host: str, problem: str, *, began: float, now: float) -> None:
        """Back off from a host that is in trouble as a whole, and in the end park it."""
        pace = self[host]
        if pace.failures and began < pace.failing_since:
            return  # it was already on its way when the trouble began
        if not pace.failures:
            pace.failing_since = now
        pace.failures, pace.problem = pace.failures + 1, problem
        self.rest(host, now + 2 ** (pace.failures - 1))
        if pace.failures >= FAILURES_TO_PARK or now - pace.failing_since > FAILING_S_TO_PARK - (now - began):
            pace.trouble = pace.trouble or (problem if pace.failures > 1 else "")

    def give_up(self) -> None:
        """At the end of a run, park the hosts that are failing, so that the user is told why."""
        for pace in self._hosts.values():
            pace.trouble = pace.trouble or (pace.problem if pace.failures else "")

    def succeed(self, host: str) -> None:
        pace = self[host]
        pace.failures, pace.failed_urls, pace.is_throttling = 0, (), False
        pace.successes += 1
        if pace.throttle_s and pace.successes >= _SUCCESSES_TO_EASE << pace.throttlings:
            eased_s = pace.throttle_s * _EASING
            pace.throttle_s = eased_s if eased_s > max(self._delay_s, _LEAST_THROTTLE_S) else 0.0
            pace.successes = 0

    def forget_idle(self, now: float) -> None:
        """Keep memory bounded. A host's Crawl-delay comes back with its robots.txt."""
        if len(self._hosts) > MAX_HOSTS:
            self._hosts = {
                host: pace
                for host, pace in self._hosts.items()
                if pace.in_flight or pace.throttle_s or pace.next_at > now - MAX_OWN_PAUSE_S
            }
            self._shared = {key: at for key, at in self._shared.items() if at > now}


def is_host_trouble(outcome: Outcome) -> bool:
    """Whether an outcome speaks of the whole host, and not of one page."""
    return outcome.cause in _HOST_CAUSES if isinstance(outcome, Failure) else outcome.status in _STRAINED


def is_bad_sign(outcome: Outcome) -> bool:
    """Whether an outcome speaks of the whole host if it comes for one page after another."""
    is_error = isinstance(outcome, Response) and (outcome.status == 403 or outcome.status >= 500)
    return is_error or is_host_trouble(outcome)


def retry_after_s(value: str, now: float) -> float:
    """Read Retry-After, which is seconds or a date (RFC 9110, 10.2.3)."""
    try:
        seconds = (
            float(value) if value.strip()[:1].isdigit() else parsedate_to_datetime(value).timestamp() - now
        )
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), MAX_RETRY_AFTER_S)
