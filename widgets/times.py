"""Times relative to a given moment, which read the same in every time zone."""

from datetime import datetime, timedelta

from vault.model.display import counted

_UNITS = (("year", 365 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60))


def span(length: timedelta) -> str:
    seconds = abs(length.total_seconds())
    for unit, size in _UNITS:
        if seconds >= size:
            return counted(round(seconds / size), unit)
    return "under a minute"


def relative(moment: datetime, now: datetime) -> str:
    if abs(moment - now) < timedelta(minutes=1):
        return "just now"
    return f"in {span(moment - now)}" if moment > now else f"{span(moment - now)} ago"


def age(moment: datetime, now: datetime) -> str:
    """For a narrow column, as in `12d`."""
    seconds = (now - moment).total_seconds()
    for unit, size in _UNITS:
        if abs(seconds) >= size:
            return f"{'+' if seconds < 0 else ''}{int(abs(seconds) // size)}{unit[0]}"
    return "now"


def countdown(end: datetime, now: datetime) -> str:
    minutes, seconds = divmod(max(0, int((end - now).total_seconds())), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"
