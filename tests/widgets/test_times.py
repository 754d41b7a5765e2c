from datetime import timedelta

import pytest

from tests.support import START
from widgets.times import countdown, relative


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(-5, "just now"), (-60, "1 minute ago"), (-7200, "2 hours ago"), (90 * 86_400 - 9, "in 90 days")],
)
def test_relative(seconds, words):
    assert relative(START + timedelta(seconds=seconds), START) == words


@pytest.mark.parametrize(("seconds", "shown"), [(-3, "0:00"), (65, "1:05"), (3720, "1h 02m")])
def test_countdown(seconds, shown):
    assert countdown(START + timedelta(seconds=seconds), START) == shown
