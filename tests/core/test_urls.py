import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenthound.core import urls

PIECES = [
    "/",
    "..",
    ".",
    "?",
    "&",
    ";",
    "=",
    "#",
    "@",
    ":",
    "%",
    "%2e",
    "%2F",
    "%7e",
    "%25",
    "2",
    "e",
    "\\",
    " ",
    "é",
]
REFERENCES = st.lists(st.sampled_from([*PIECES, "a", "utm_source=x", ";jsessionid=1", "http://", "["])).map(
    "".join
)


@pytest.mark.parametrize(
    ("spelling", "normal"),
    [
        ("HTTP://Example.org:80/a/../b#top", "http://example.org/b"),
        ("http://me:secret@example.org/a@b", "http://example.org/a@b"),
        ("http://example.org/%7eme/a%2fb", "http://example.org/~me/a%2Fb"),
        ("http://example.org/a?utm_source=x&id=2&fbclid=y", "http://example.org/a?id=2"),
        ("http://example.org/a;jsessionid=12?sid=7", "http://example.org/a?sid=7"),
        ("http://bücher.example/?", "http://xn--bcher-kva.example/"),
        ("mailto:me@example.org", None),
        ("http://[", None),
    ],
)
def test_an_address_has_one_spelling(spelling, normal):
    assert urls.normalize(spelling) == normal


@given(REFERENCES)
def test_a_normal_url_stays_as_it_is_and_can_be_taken_apart(reference):
    if url := urls.normalize(reference, "https://example.org/a/b"):
        assert urls.normalize(url) == url
        assert url.startswith(urls.origin_of(url) + urls.path_of(url))
        assert -(2**63) <= urls.id_of(url) < 2**63


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org/"),
        (" localhost:8000/a ", "https://localhost:8000/a"),
        ("ftp://a", None),
    ],
)
def test_a_typed_address_without_a_scheme_is_https(typed, url):
    assert urls.from_typed(typed) == url


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("www.ox.ac.uk:8080", "ox.ac.uk"),
        ("me.github.io", "me.github.io"),
        ("10.0.0.1", "10.0.0.1"),
        ("[::1]:81", "[::1]"),
    ],
)
def test_the_domain_is_what_one_owner_can_register(host, domain):
    assert urls.domain_of(host) == domain
