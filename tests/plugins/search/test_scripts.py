import pytest

from scenthound.plugins.search.words import terms_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("کتابخانه", "كتابخانه"),
        ("ماهی", "ماهي"),
        ("مدرسة", "مدرسه"),
        ("۱۴۰۲ २० ๓", "1402 20 3"),
        ("मेज़", "मेज"),
        ("m² CO₂", "m2 co2"),
    ],
)
def test_variant_spellings_are_one_term(one, other):
    assert terms_of(one) == terms_of(other)


def test_vowel_signs_and_exponents_still_count():
    assert terms_of("काम") != terms_of("कम")
    assert terms_of("2³¹ terns¹") == ["2", "31", "terns", "1"]


@pytest.mark.parametrize("query", ["ميناء", "الميناء"])
def test_an_arabic_noun_is_found_with_or_without_its_article(index_of, page, query):
    index = index_of(
        page("a", "في الميناء"), page("b", "ميناء كبير"), page("c", "بالميناء"), page("d", "بحر")
    )
    assert sorted(hit.id for hit in index.search(query)) == ["a", "b", "c"]
