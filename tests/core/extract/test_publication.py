from datetime import date

import pytest

from scenthound.core.extract.dates import date_in
from tests.core.extract.answers import answer, document, prose

DAY = date(2024, 3, 5)


def post(byline="", *, head="", after="", url="https://birds.example/terns"):
    markup = f"{head}<article><h1>Terns</h1>{byline}<p>{prose(1)}<p>{prose(2)}</article>{after}"
    return document(markup, answer(url=url))


def linked(data):
    return f"<script type=application/ld+json>{data}</script>"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Tuesday, March 5th, 2024", "en"),
        ("5. März 2024, 9:15 Uhr", "de"),
        ("le 5 mars 2024", ""),
        ("5 de marzo de 2024", "es"),
        ("5 марта 2024 г.", "ru"),
        ("2024. március 5.", "hu"),
        ("2024年3月5日", "ja"),
        ("2024년 3월 5일", "ko"),
        ("٥ مارس ٢٠٢٤", "ar"),
        ("05/03/2024", "fr"),
        ("05.03.24", "de"),
        ("5 Mar '24, and 2025-01-01", "en"),
    ],
)
def test_a_date_is_read_in_its_language(text, language):
    assert date_in(text, language) == DAY


def test_the_language_settles_what_is_ambiguous_or_nothing_is_guessed():
    assert (date_in("1 listopad 2024", "cs").month, date_in("1 listopad 2024", "hr").month) == (11, 10)
    assert date_in("03/25/2024", "en") == date(2024, 3, 25)
    assert [date_in(text, "en") for text in ("05/03/2024", "version 3.11.24", "12 eggs 2024")] == [None] * 3


@pytest.mark.parametrize(
    "page",
    [
        {"url": "https://birds.example/2024/03/05/terns"},
        {"byline": f"<p>Oban, 5 March 2024 – {prose(3)}"},
        {"byline": "<header><a href=/d><time class=published>2024-03-05</time></a></header>"},
        {"byline": "<p>Posted on March 5, 2024. Updated May 1, 2025"},
        {"byline": "<p><time class=updated datetime=2025-05-01>x</time><time datetime=2024-03-05>y</time>"},
        {"head": linked('{"comment": [{"datePublished": "2025-01-01"}], "datePublished": "2024-03-05",}')},
    ],
)
def test_the_page_s_own_date_is_found(page):
    assert post(**page).published == DAY


@pytest.mark.parametrize(
    "page",
    [
        {"after": "<div id=comments><p>By Ann Reed, <time>2024-03-05</time></div>"},
        {"byline": "<p>The colony was counted on 5 March 2024."},
        {"byline": "<p>Born 5 March 2004"},
        {"byline": "<p>Last modified: 5 March 2024"},
        {"head": linked('{"@type": "Event", "dateCreated": "2024-03-05"}')},
    ],
)
def test_other_dates_and_names_are_not_the_page_s(page):
    assert (post(**page).published, post(**page).authors) == (None, ())


@pytest.mark.parametrize(
    "page",
    [
        {"byline": "<p>By Ann Reed and Jo van Dune on March 5, 2024"},
        {"byline": "<p><a rel=author href=/a>Ann Reed</a>, <a rel=author href=/j>Jo van Dune</a>"},
        {
            "head": "<meta name=citation_author content='Ann Reed'>"
            "<meta name=citation_author content='Jo van Dune'>"
        },
        {
            "head": linked(
                '{"@graph": [{"@type": "Article", "author": [{"@id": "#a"}, "Jo van Dune"]},'
                '{"@type": "Person", "@id": "#a", "name": "Ann Reed"}]}'
            )
        },
    ],
)
def test_authors_are_found(page):
    assert post(**page).authors == ("Ann Reed", "Jo van Dune")
