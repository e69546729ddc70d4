"""Seeded random queries. Sound ones must do what the manual says, and junk must do no harm."""

import random
import re
from fnmatch import fnmatchcase

import pytest

from scenthound.errors import ScenthoundError
from scenthound.plugins.search.index import IndexDamaged, check_query

ROUNDS = 400
# No two share a stem, and only the first two are one edit apart.
WORDS = ["tern", "fern", "gull", "skua", "puffin", "petrel", "auk", "eider", "gannet"]
JUNK = [
    *"()\"*?~/-+:\\[]{}^$|.#'“ ",
    *(" ", " ", " OR ", " AND ", " NOT ", " NEAR ", " NEAR/", "&&", "||", "~2", '"~', "\n", "\0", "\ud800"),
    *("title:", "url:", "site:", "lang:", "type:", "year:", "http://", "example.org", "%", "@", "xn--"),
    *(
        "tern",
        "gull",
        "tren",
        "c++",
        "a",
        "0",
        "2",
        "9" * 30,
        "²",
        "٣",
        "鸥",
        "北极燕鸥",
        "İ",
        "ß",
        "\u0301",
        "🐦",
    ),
    *(r"\w", r"\p{L}", "{999}", "(?i)", ".*", "x" * 250),
]


@pytest.fixture(scope="module")
def pages(page):
    chance = random.Random(0)
    return [
        page(
            str(number),
            " ".join(chance.choices(WORDS, k=chance.randint(1, 9))),
            title=" ".join(chance.choices(WORDS, k=2)),
            language=chance.choice(["en", "und"]),
        )
        for number in range(60)
    ]


@pytest.fixture(scope="module")
def index(index_of, pages):
    return index_of(*pages)


def leaf(chance):
    """A query, and whether a list of words fits it."""
    a, b, gap = *chance.sample(WORDS, 2), chance.randint(1, 3)

    def distances(words):
        return [j - i for i, x in enumerate(words) for j, y in enumerate(words) if (x, y) == (a, b)]

    def near(words):
        return any(abs(distance) <= gap + 1 for distance in distances(words))

    def like(pattern):
        return pattern, lambda words: any(fnmatchcase(word, pattern) for word in words)

    return chance.choice(
        [
            (chance.choice([a, a.title(), f'"{a}"', f"{a}?"]), lambda words: a in words),
            (chance.choice([f'"{a} {b}"', f"{a}.{b}", f'"{a} {b[:3]}*"']), lambda w: 1 in distances(w)),
            (chance.choice([f'"{a} {b}"~{gap}', f"({a} NEAR/{gap} {b})"]), near),
            ("tern~1", lambda words: "tern" in words or "fern" in words),
            (f"/{a}|{b}/", lambda words: a in words or b in words),
            *map(like, (f"{a[:1]}*", f"*{a[-2:]}", f"{a[0]}?{a[2:]}")),
        ]
    )


def query(chance, depth, fields=("title", "text")):
    """A query, and whether a page fits it."""
    kind = chance.choice(["leaf", "leaf", "and", "or", "not", "field", "facet"]) if depth else "leaf"
    if kind == "leaf":
        typed, fits = leaf(chance)
        return typed, lambda page: any(fits(getattr(page, field).split()) for field in fields)
    if kind == "facet":
        return "lang:en", lambda page: page.language == "en"
    if kind == "field":
        field = chance.choice(["title", "text"])
        typed, fits = query(chance, depth - 1, (field,))
        return f"{field}:({typed})", fits
    first, fits = query(chance, depth - 1, fields)
    if kind == "not":
        return f"{chance.choice(['-', 'NOT '])}({first})", lambda page: not fits(page)
    second, also = query(chance, depth - 1, fields)
    if kind == "or":
        return f"({first} {chance.choice(['OR', '||'])} {second})", lambda page: fits(page) or also(page)
    return f"({first} {chance.choice(['', 'AND', '&&'])} {second})", lambda page: fits(page) and also(page)


def test_a_sound_query_finds_exactly_the_pages_that_fit_it(index, pages):
    for seed in range(ROUNDS):
        typed, fits = query(random.Random(seed), 3)

        found = index.search(typed, limit=len(pages))

        assert {hit.id for hit in found} == {page.id for page in pages if fits(page)}, typed


def mangled(chance):
    pieces = re.findall(r"\w+|.", query(chance, 2)[0]) if chance.random() < 0.5 else []
    for _ in range(chance.randint(1, 3 if pieces else 8)):
        at = chance.randint(0, len(pieces))
        pieces[at : at + chance.randint(0, 1)] = [chance.choice(JUNK)]
    return "".join(pieces)


def test_junk_gets_results_or_a_message_about_itself(index):
    for seed in range(5 * ROUNDS):
        typed = mangled(random.Random(seed))
        try:
            found = index.search(typed, limit=2, facets=True)
        except IndexDamaged:
            pytest.fail(f"{typed!r} would have the index rebuilt")
        except ScenthoundError as error:
            str(error).encode()
            with pytest.raises(ScenthoundError):  # or it could be kept as a standing query
                check_query(typed)
        else:
            assert all(0 <= start < end <= len(hit.snippet) for hit in found for start, end in hit.highlights)
            assert not found.suggestion or index.search(found.suggestion).total, typed
