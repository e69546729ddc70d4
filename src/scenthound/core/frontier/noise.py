"""Links that nearly every site has, and that lead an open crawl nowhere."""

import re

from scenthound.core.urls import domain_of, host_of, is_sign_in

_SOCIAL = frozenset(
    """addthis.com addtoany.com bsky.app discord.com discord.gg facebook.com fb.com fb.me flickr.com
    instagram.com linkedin.com pinterest.com sharethis.com snapchat.com t.co t.me threads.net tiktok.com
    twitch.tv twitter.com vk.com wa.me weibo.com whatsapp.com x.com youtu.be youtube.com""".split()  # noqa: SIM905
)
_SHOP = re.compile(r"(?:amazon|ebay|aliexpress|etsy|paypal|amzn)\.[a-z.]+|(?:apps|itunes)\.apple\.com")
_SIGN_IN_HOSTS = ("login.", "signin.", "accounts.", "sso.")


def noise_in(url: str, own_hosts: frozenset[str]) -> str | None:
    """Return the kind of a link that should be skipped. The user's own hosts are never skipped whole."""
    host = host_of(url)
    if host not in own_hosts:
        if domain_of(host) in _SOCIAL:
            return "a social network"
        if _SHOP.fullmatch(host.removeprefix("www.")):
            return "a shop"
        if host.startswith(_SIGN_IN_HOSTS):
            return "a sign-in page"
    return "a sign-in page" if is_sign_in(url) else None
