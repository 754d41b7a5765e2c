"""A countdown as a clock and a bar."""

from datetime import datetime, timedelta
from math import log1p

from textual.content import Content

CLOCK_WIDTH = len("365d 23:59:59")
_UNIT, _FULL = timedelta(hours=6), timedelta(days=365)


def clock(end: datetime, now: datetime, style: str = "") -> Content:
    minutes, seconds = divmod(max(0, int((end - now).total_seconds())), 60)
    days, hours = divmod(minutes // 60, 24)
    if days > 999:
        return Content.styled(f"{days // 365} years", style)
    time = f"{hours:02}:{minutes % 60:02}:{seconds:02}"
    return (
        Content.assemble((f"{days}d ", style), (time, style or "$muted"))
        if days
        else Content.styled(time, style)
    )


def bar(end: datetime, now: datetime, width: int, style: str) -> Content:
    """The time left, on one logarithmic scale that is full at a year. It is never empty while some is."""
    share = min(1.0, log1p(max(0.0, (end - now) / _UNIT)) / log1p(_FULL / _UNIT))
    halves = max(1, round(share * width * 2)) if end > now else 0
    left = "━" * (halves // 2) + "╸" * (halves % 2)
    return Content.assemble((left, style), ("┄" * (width - len(left)), "$outline"))
