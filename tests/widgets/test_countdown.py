from datetime import timedelta

from tests.support import START
from widgets.retention.countdown import bar


def test_all_bars_are_on_one_scale():
    def halves(**left):
        drawn = bar(START + timedelta(**left), START, 8, "").plain
        assert len(drawn) == 8
        return 2 * drawn.count("━") + drawn.count("╸")

    assert halves(days=-1) == 0
    assert 0 < halves(hours=5) < halves(days=2) < halves(days=30) < halves(days=89) < halves(days=365)
    assert halves(days=365) == halves(days=9000) == 16
