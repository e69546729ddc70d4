import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenthound.core.frontier.robots import MAX_ROBOTS_BYTES, Robots


def allows(text, path):
    return Robots.parse(text.encode()).allows(f"https://example.org{path}")


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("User-agent: *\nDisallow: /\nUser-agent: ScentHound/2.0\nDisallow: /a", "/b", "/a"),
        ("User-agent: scent\nDisallow: /a\nUser-agent: *\nDisallow: /b", "/a", "/b"),
        ("User-agent: scenthound-news\nDisallow: /a\nUser-agent: *\nDisallow: /b", "/a", "/b"),
        ("User-agent: *\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: *\nDisallow: /c", "/b", "/c"),
        ("User-agent: scenthound\nCrawl-delay: 1\n\nUser-agent: x\nDisallow: /a", "/b", "/a"),
        ("User-agent: *\nDisallow: /a\nAllow: /a/open", "/a/open/1", "/a/shut"),
        ("User-agent: *\nDisallow: /*.pdf$", "/a.pdf?page=1", "/a.pdf"),
        ("User-agent: *\nDisallow: /a?", "/a%3Fb", "/a?b"),
        ("User-agent: *\nDisallow: /a%3f", "/a?b", "/a%3Fb"),
        ("User-agent: *\nDisallow: /möwe", "/mowe", "/m%C3%B6we"),
        ("User-agent: *\nDisallow: /", "/robots.txt", "/"),
        ("\ufeffuser agent * # all\r\nDissallow /a # typed by hand\r", "/b", "/a"),
    ],
)
def test_rules_are_read_as_rfc_9309_says(text, allowed, refused):
    assert allows(text, allowed)
    assert not allows(text, refused)


def test_an_empty_file_or_an_empty_group_of_ours_allows_everything():
    assert allows("", "/")
    assert allows("User-agent: scenthound\nDisallow:\nUser-agent: *\nDisallow: /", "/")


@pytest.mark.parametrize(
    ("value", "delay_s"), [("2.5", 2.5), ("10s", 10), ("soon", 0), ("-1", 0), ("inf", 0)]
)
def test_only_the_delay_that_is_meant_for_us_counts(value, delay_s):
    text = f"User-agent: *\nCrawl-delay: {value}\nUser-agent: greedy\nCrawl-delay: 600"
    assert Robots.parse(text.encode()).delay_s == delay_s


def test_sitemaps_belong_to_no_group_even_in_a_file_from_notepad():
    text = "Sitemap: https://example.org/a.xml\r\nUser-agent: x\r\nsitemap: /b.xml\r\nSitemap: /b.xml"
    assert Robots.parse(text.encode("utf-16")).sitemaps == ("https://example.org/a.xml", "/b.xml")


def test_a_rule_that_the_size_limit_cuts_is_dropped_whole():
    start = "User-agent: *\nDisallow: /a\n#".ljust(MAX_ROBOTS_BYTES - len("\nDisallow: /"), "-")
    assert allows(f"{start}\nDisallow: /private", "/public")
    assert not allows(f"{start}\nDisallow: /private", "/a")


@given(st.lists(st.tuples(st.sampled_from([b"", b"allow:", b"crawl-delay:", b"sitemap:"]), st.binary())))
def test_no_rubbish_hides_a_later_group(lines):
    rubbish = b"\n".join(name + value for name, value in lines)
    robots = Robots.parse(b"User-agent: *\n" + rubbish + b"\nDisallow:\nUser-agent: scenthound\nDisallow: /a")
    assert not robots.allows("https://example.org/a")
