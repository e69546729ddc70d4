"""`scenthound.toml`, as people edit it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenthound import Collection, ScenthoundError, Settings
from scenthound.core import settings_file
from scenthound.settings import settings_from_toml


def written(folder, text, encoding="utf-8", newline="\n"):
    (folder / "scenthound.toml").write_text(text, encoding=encoding, newline=newline)
    return Collection(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_is_read_however_it_was_saved(tmp_path, encoding):
    text = 'topic = "Vögel, Möwen und Küsten"\nMax-Pages = 2'

    assert written(tmp_path, text, encoding, "\r\n").settings == Settings(
        topic="Vögel, Möwen und Küsten", max_pages=2
    )


def test_it_takes_values_as_the_command_line_does(tmp_path):
    text = """
        seeds = "example.org"
        topic = ["birds", "nests"]
        keywords = ["tern:2", "gull"]
        examples = ["saved"]
        scope = "Host"
        max_time = "2h"
        max_pages = "500"
        min_harvest = "5%"
    """

    assert written(tmp_path, text).settings == Settings(
        seeds=("https://example.org/",),
        topic="birds; nests",
        keywords={"tern": 2, "gull": 1},
        examples=(str(tmp_path / "saved"),),
        scope="host",
        max_time=7200,
        max_pages=500,
        min_harvest=0.05,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_page = 5", "Did you mean max_pages"),
        ("max_pages = -5", "a whole number from 0"),
        ("max_pages = 5,000", "line 1.*without a comma"),
        ('scope = "site"', "any, domain, host or prefix"),
        ("seeds = 5", "a list of text"),
        ("cookies = 5", "cookies cannot be 5"),
        ('delay = "soon"', "delay: 'soon'"),
        ("topic = birds", '"quotes"'),
        ("topic = “birds”", "straight quotes"),
        ("delay =\N{NO-BREAK SPACE}2", "no-break space"),
        ('```toml\ntopic = "birds"\n```', "backticks"),
        ("topic: birds", "name = value"),
        ("forms = True", "true or false"),
        ('cookies = "C:\\Users\\ann\\cookies.txt"\n', "single quotes"),
        ("delay = 1\ndelay = 2\n", "twice"),
        ("max_pages = 1\nMax-Pages = 2", "twice"),
        ("[keywords]\ntern = 2\nmax_pages = 500", r"max_pages stands under \[keywords\]"),
        ('[fields]\nrole = "h3"\ndelay = 2', r"delay stands under \[fields\]"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, text, message):
    with pytest.raises(ScenthoundError, match=f"scenthound.toml: .*{message}"):
        written(tmp_path, text)


def test_a_line_added_at_the_end_is_a_setting(collect):
    collection = collect("example.org", keywords={"tern": 2})

    with (collection.path / "scenthound.toml").open("a") as file:
        file.write("timeout = 5")

    assert (collection.settings.timeout, collection.settings.keywords) == (5, {"tern": 2})


def test_saving_keeps_comments_and_spellings(tmp_path):
    text = '# mine\nseeds = "example.org"\nMax-Pages = 2  # for now\nmax_time = "2h"\n[fields]\nrole = "h3"\n'
    collection = written(tmp_path, text)

    collection.configure(max_pages=9, delay=3, regions={"de": "eu"})

    saved = (tmp_path / "scenthound.toml").read_text()
    assert saved.startswith(text.replace("= 2 ", "= 9 ").partition("[")[0])
    assert (collection.settings.delay, collection.settings.fields) == (3, {"role": "h3"})


_TEXT = st.text(min_size=1, max_size=30)
_SETTINGS = st.builds(
    Settings,
    topic=st.just("") | _TEXT,
    contact=st.none() | _TEXT,
    keywords=st.dictionaries(_TEXT, st.floats(-9, 9), max_size=3),
    blocked_hosts=st.lists(_TEXT, max_size=5).map(tuple),
    max_pages=st.none() | st.integers(0, 9),
    forms=st.booleans(),
)


@given(_SETTINGS, _SETTINGS)
def test_whatever_is_saved_is_read_back(first, second):
    text = settings_file.edited(settings_file.edited(None, Settings(), first), first, second)

    assert settings_file.read(text, Path()) == second == settings_from_toml(second.to_toml())
