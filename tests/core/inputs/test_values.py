from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenthound.core.inputs import parse_moment, parse_share, parse_span
from scenthound.errors import ScenthoundError

NOW = datetime(2026, 3, 18, 15, 30, tzinfo=timezone(timedelta(hours=2)))  # a Wednesday


def moment(text):
    return parse_moment(text, NOW)


@pytest.mark.parametrize(
    ("parse", "text", "expected"),
    [
        (parse_span, "90", 90),
        (parse_span, "250ms", 0.25),
        (parse_span, "1H30M", 5400),
        (parse_span, "1 hour and 30 mins", 5400),
        (parse_span, "1,5h", 5400),
        (parse_span, "1:30:00", 5400),
        (parse_span, " 2 weeks", 14 * 86_400),
        (parse_share, "0,2", 0.2),
        (parse_share, "20 %", 0.2),
    ],
)
def test_values_are_read_as_people_type_them(parse, text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["2026-03-01", "2026/3/1", "1 March 2026", "Mar. 1st, 2026", "2026-03", "march 2026"],
            "03-01T00:00",
        ),
        (["Yesterday", "tuesday", "17.03.2026", "3/17/2026", "Tue, 17 Mar 2026"], "03-17T00:00"),
        (["3d", "3 days ago", "2026-03-15T13:30Z", "15 March 2026 at 3:30 pm"], "03-15T15:30"),
        (["last week", "a week ago"], "03-11T15:30"),
        (["9am", "today 09:00"], "03-18T09:00"),
    ],
)
def test_moments_are_read_in_the_zone_of_now(texts, expected):
    assert set(map(moment, texts)) == {datetime.fromisoformat(f"2026-{expected}+02:00")}


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (moment, "01/02/2026", "ambiguous.*2026-02-01 or 2026-01-02"),
        (moment, "2026-02-30", "not a date"),
        (moment, "3", "not a date"),
        (moment, "1 marmot 2026", "not a date"),
        (moment, "5000y", "100 years"),
        (parse_span, "-5", "not a span"),
        (parse_span, "inf", "not a span"),
        (parse_span, "1h30", "not a span"),
        (parse_share, "20", "20%"),
    ],
)
def test_a_bad_value_is_told_why(parse, text, cause):
    with pytest.raises(ScenthoundError, match=cause):
        parse(text)


@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from(["", " ", ", "]))
def test_the_parts_of_a_span_add_up(days, minutes, between):
    assert parse_span(f"{days}d{between}{minutes} min") == timedelta(days, minutes=minutes).total_seconds()
