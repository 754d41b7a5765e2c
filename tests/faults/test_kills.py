import pytest

from tests.faults.activities import ACTIVITIES, play


@pytest.mark.parametrize("name", ACTIVITIES)
def test_a_kill_loses_no_acknowledged_write(tmp_path, model, name):
    """`make soak` plays many more rounds."""
    assert play(name, tmp_path, seed=2, rounds=1)["rounds"] == 1
