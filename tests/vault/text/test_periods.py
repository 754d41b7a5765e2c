from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault.text.language.periods import period_in

THURSDAY = datetime(2026, 3, 12, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "start", "end"),
    [
        ("what broke on 2025-08-16?", "2025-08-16", "2025-08-17"),
        ("on 16 August, 2025", "2025-08-16", "2025-08-17"),
        ("Aug 16th 2025", "2025-08-16", "2025-08-17"),
        ("the outage of february 2024", "2024-02-01", "2024-03-01"),
        ("decided in May", "2026-05-01", "2026-06-01"),
        ("during 2023", "2023-01-01", "2024-01-01"),
        ("Yesterday's deploy", "2026-03-11", "2026-03-12"),
        ("last Monday", "2026-03-09", "2026-03-10"),
        ("last week", "2026-03-02", "2026-03-11"),
        ("this month", "2026-03-01", "2026-04-01"),
        ("three days ago", "2026-03-09", "2026-03-10"),
        ("in the past 10 days", "2026-03-02", "2026-03-12"),
    ],
)
def test_a_phrase_names_its_period(query, start, end):
    assert [moment.date().isoformat() for moment in period_in(query, THURSDAY).spans[0]] == [start, end]


@pytest.mark.parametrize("query", ["may I deploy?", "port 2025", "2025-13-45", "marching orders", "v2024.1"])
def test_other_words_and_numbers_name_none(query):
    assert period_in(query, THURSDAY) is None


@given(
    st.lists(
        st.sampled_from(
            ["last", "past", "999", "0", "31", "years", "ago", "feb", "2099", "-", "in", "on", "the"]
        )
        | st.text()
    )
)
def test_no_query_is_an_error(words):
    period = period_in(" ".join(words), THURSDAY)
    assert period is None or all(start < end for start, end in period.spans)
