from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenthound.core.extract import markdown
from tests.core.extract.answers import answer, document, prose

FURNITURE = """<header><a href=/>Birds</a> since 1990</header><nav><a href=/a>Shop</a></nav>
<div class="cookie-banner">We use cookies.</div><ul id=mainMenu><li><a href=/b>Visit</a></ul>
<button>Share</button><script>var x</script><span><div hidden>Copied!</div></span><footer>© 2024</footer>"""


def test_menus_banners_and_buttons_are_not_text():
    assert document(f"{FURNITURE}<h1>Terns<a href=#t>¶</a></h1><p>{prose(1)}").text == f"Terns\n{prose(1)}"


def test_the_main_landmark_is_trusted_unless_it_is_empty():
    assert document(f"<p>Offer<main>{prose(1)}</main>").text == prose(1)
    assert document(f"<main></main><p>{prose(1)}").text == prose(1)


@pytest.mark.parametrize(
    "markup",
    [
        "<aside class=sidebar>Kept in room 12, <a href=/map>map</a></aside>",
        "<header><h1>Ada</h1>Kept</header>",
        "<ul class=menu><li>Kept herring, 9.50</ul>",
        "<section id=breadcrumbs><h2>Kept</h2></section>",
        "<h3><button>Kept</button></h3>",
        "<ul><li><a href=/1>Kept</a><li><a href=/2>Two</a></ul>",
        f"<div class='page-footer-fixed'>Kept {prose(2, 200)}</div>",
        f"<div style='display: none'>Kept {prose(2, 50)}</div>",
    ],
)
def test_when_in_doubt_text_is_kept(markup):
    assert "Kept" in document(f"{markup}<p>{prose(1)}").text


def test_each_block_and_table_row_is_one_line():
    markup = "<center>A</center>b\n c&nbsp; d\xad<table><tr><td>e<td>f<tr><td><p>g<p>h</table><ol><li>i</ol>"
    assert document(markup).text == "A\nb c d\ne f\ng h\ni"


def test_an_article_loses_its_comments_but_a_listing_called_one_loses_nothing():
    claim = "<meta property=og:type content=article>"
    story = (
        f"{claim}<article><h1>Terns</h1><p>{prose(1)}<p>{prose(2)}</article><div id=comments><p>First!</div>"
    )
    for text in (document(story).text, markdown(answer(), story.encode())):
        assert prose(2) in text
        assert "First" not in text
    listing = "".join(f"<li><a href=/{n}>Member {n}</a>" for n in range(99))
    assert len(document(f"{claim}<ul>{listing}</ul>").text.split("\n")) == 99


PIECES = [
    "<a href=/1>",
    "<a href=/2>",
    "</a>",
    "<p>",
    "<pre>",
    "<ul>",
    "<li>",
    "<table><td>",
    "<br>",
    " ",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_the_text_does_not_depend_on_which_links_are_wanted(markup):
    assert document(markup).text == document(markup, wanted=lambda url: False).text


def test_inspect_sees_the_whole_rendered_tree():
    seen = []
    response = answer(rendered="<nav><form></form></nav><p>After")
    found = document("<p>Before", response, inspect=lambda tree: seen.append(len(tree.select("form"))))
    assert (found.text, seen) == ("After", [1])


def test_title_and_description_are_text():
    found = document("<title> &lt;b&gt; &amp;amp;\n x</title><meta name=Description content=' On  terns'>")
    assert (found.title, found.description) == ("<b> &amp; x", "On terns")
    assert document("<svg><title>Icon</title></svg><h1>Terns</h1>").title == "Terns"


GERMAN = "Die Küstenseeschwalbe fliegt jedes Jahr von der Arktis bis in die Antarktis und wieder zurück."


@pytest.mark.parametrize(
    ("markup", "language"),
    [
        (GERMAN, "de"),
        (f"<html lang=en>{GERMAN}", "de"),
        ("<html lang=pt-BR>Aves", "pt"),
        ("キョクアジサシは毎年、北極から南極まで渡りをします。", "ja"),
        ("Notes for the course", "en"),
        ("12 34", "und"),
    ],
)
def test_clear_prose_decides_the_language_and_otherwise_the_page_does(markup, language):
    assert document(markup).language == language


@pytest.mark.parametrize(
    "markup",
    [
        "<meta property=article:published_time content=2024-03-05T23:30:00-08:00>",
        "<meta name=citation_date content=2024/3/5>",
        "<meta name=date content='March 5th, 2024'>",
        '<script type=application/ld+json>{"datePublished": "2024-03-05",}</script>',
        "<meta name=date content=2024-13-45><p><time>5.3.2024</time>",
    ],
)
def test_a_stated_date_is_found(markup):
    assert document(markup).published == date(2024, 3, 5)


def test_the_dates_of_a_list_are_not_the_date_of_its_page():
    assert document("<li><time datetime=2024-03-05>x</time>" * 3).published is None
