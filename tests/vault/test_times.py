from datetime import timedelta

import pytest

from vault.model.times import format_duration, format_time, parse_duration, parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01",
        "2026-03-01t00:00:00z",
        "2026-03-01T09:00+09:00",
        " 2026/03/01 ",
        "1 March 2026",
        "Mar 1, 2026",
    ],
)
def test_spellings_of_one_time(text):
    assert format_time(parse_time(text)) == "2026-03-01T00:00:00Z"


@pytest.mark.parametrize(
    "text", ["01/03/2026", "March", "5", "soon", "1 March 2026 9:00 IST", "0001-01-01T00:00+09:00"]
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(ValueError, match="2026-03-01"):
        parse_time(text)


@pytest.mark.parametrize(
    ("text", "seconds"), [("30s", 30), ("1H 30m", 5400), ("7 days", 604_800), ("1.5s", 1.5)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == timedelta(seconds=seconds)
    assert parse_duration(format_duration(parse_duration(text))) == timedelta(seconds=seconds)
