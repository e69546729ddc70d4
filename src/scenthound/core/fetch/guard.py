"""Which addresses a crawl may connect to.

A crawled page must not be able to steer the crawler into its operator's own network. The verdict
is on the address that a socket is about to use, so no spelling of a URL and no DNS answer that
changes between two look-ups gets round it.
"""

from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network


class Reach(IntEnum):
    """How private an address is. Permission for one level covers the levels before it."""

    PUBLIC = 0
    PRIVATE = 1
    LINK_LOCAL = 2  # where cloud machines are handed their keys


class Refused(OSError):
    """The guard kept a socket from being opened."""


# IPv4-mapped, IPv4-translated, IPv4-compatible and NAT64: the last 32 bits are the real target.
_CARRY_IPV4 = [ip_network(net) for net in ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")]
# Python calls some of these global, depending on its version.
_NOT_GLOBAL = [ip_network(net) for net in ("192.0.0.0/24", "64:ff9b:1::/48", "fec0::/10")]


@lru_cache(maxsize=4096)
def reach_of(address: str) -> Reach:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carries_ipv4 = any(ip in network for network in _CARRY_IPV4)
        ip = IPv4Address(ip.packed[-4:]) if carries_ipv4 else ip.sixtofour or ip
    if ip.is_link_local:
        return Reach.LINK_LOCAL
    is_public = ip.is_global and not ip.is_multicast and not any(ip in network for network in _NOT_GLOBAL)
    return Reach.PUBLIC if is_public else Reach.PRIVATE


def check(address: str, allowed: Reach) -> None:
    if (reach := reach_of(address)) > allowed:
        kind = "link-local" if reach is Reach.LINK_LOCAL else "private"
        raise Refused(f"{address} is a {kind} address; --allow-private permits it")
