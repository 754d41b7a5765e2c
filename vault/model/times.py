"""Times and durations as people write them. A time with no zone is UTC, whatever the host's zone.

A bare date in a request stays a date, until a handler places it in the caller's zone.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

_UNIT_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = (
    r"(\d{1,9}(?:\.\d+)?)\s*(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
)
_LONGEST = timedelta(days=36_500)
_EXTREME_DAYS = (date.min, date.max)
"""They would overflow in some zones."""
_TIME_ADVICE = "write a time such as 2026-03-01 or 2026-03-01T09:30:00Z"


def parse_time(value: object) -> datetime:
    try:
        if isinstance(value, datetime):
            moment = value
        elif isinstance(value, date):
            moment = datetime(value.year, value.month, value.day, tzinfo=UTC)
        elif isinstance(value, str) and len(value) <= 64:
            moment = _read_time(value.strip())
        else:
            raise ValueError(_TIME_ADVICE)
        return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)
    except OverflowError:
        raise ValueError(f"is out of range; {_TIME_ADVICE}") from None


def parse_day_or_time(value: object) -> datetime | date:
    """Parses a time, or a date if no time of day is given."""
    moment = parse_time(value)
    is_day = _is_bare_date(value.strip()) if isinstance(value, str) else not isinstance(value, datetime)
    return moment.date() if is_day else moment


def first_moment(when: date, zone: tzinfo) -> datetime:
    return _on_day(when, time.min, zone)


def last_moment(when: date, zone: tzinfo) -> datetime:
    """The last moment that an upper bound includes: for a date, the end of its day."""
    return _on_day(when, time.max.replace(fold=1), zone)


def bounds(since: date | None, until: date | None, zone: tzinfo) -> tuple[datetime | None, datetime | None]:
    """The first and the last moment that they include."""
    return first_moment(since, zone) if since else None, last_moment(until, zone) if until else None


def day_of(when: date, zone: tzinfo) -> date:
    if not isinstance(when, datetime):
        return when
    return when.date() if when.date() in _EXTREME_DAYS else when.astimezone(zone).date()


def _on_day(when: date, time_of_day: time, zone: tzinfo) -> datetime:
    if isinstance(when, datetime):
        return when
    return datetime.combine(when, time_of_day, UTC if when in _EXTREME_DAYS else zone).astimezone(UTC)


def _is_bare_date(text: str) -> bool:
    with suppress(ValueError):
        date.fromisoformat(text.upper())
        return True
    with suppress(ValueError):
        datetime.fromisoformat(text.upper())
        return False
    from dateutil import parser

    # Only a text that gives no hour takes the default's.
    defaults = (datetime(2000, 1, 1, hour, tzinfo=UTC) for hour in (0, 1))
    return len({parser.parse(text, default=default, ignoretz=True).hour for default in defaults}) > 1


def _read_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _read_other_spelling(text)


def _read_other_spelling(text: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int:
        if offset is None and name:
            raise ValueError("a zone's name can mean several offsets")
        return offset or 0

    # Two readings with different defaults agree only if the text gives a whole, unambiguous date.
    day_first = not re.match(r"\d{4}", text)
    try:
        one: datetime = parser.parse(text, default=datetime(2000, 1, 1, tzinfo=UTC), tzinfos=zone)
        other = parser.parse(text, default=datetime(2004, 3, 3, tzinfo=UTC), tzinfos=zone, dayfirst=day_first)
    except ValueError:
        raise ValueError(f"is not a time; {_TIME_ADVICE}") from None
    if one != other:
        raise ValueError(f"is ambiguous or incomplete; {_TIME_ADVICE}")
    return one


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    else:
        text = str(value).strip().lower()
        if len(text) > 64 or not re.fullmatch(rf"(?:{_AMOUNT}\s*)+", text):
            raise ValueError("write a duration such as 30s, 15m, 12h or 7d")
        seconds = sum(float(count) * _UNIT_SECONDS[unit[0]] for count, unit in re.findall(_AMOUNT, text))
    if not 0 < seconds <= _LONGEST.total_seconds():
        raise ValueError("must be more than zero, and at most 100 years")
    return timedelta(seconds=seconds)


def format_duration(span: timedelta) -> str:
    """A duration as text, in the largest unit that divides it exactly."""
    seconds = span.total_seconds()
    for unit in "dhms":
        if seconds % _UNIT_SECONDS[unit] == 0:
            return f"{int(seconds // _UNIT_SECONDS[unit])}{unit}"
    return f"{seconds:.3f}s"


Time = Annotated[datetime, BeforeValidator(parse_time), WithJsonSchema({"type": "string"})]
DayOrTime = Annotated[datetime | date, BeforeValidator(parse_day_or_time), WithJsonSchema({"type": "string"})]
EdgesAsOf = Annotated[
    datetime,
    BeforeValidator(lambda value: last_moment(parse_day_or_time(value), UTC)),
    WithJsonSchema({"type": "string"}),
]
"""An edge's dates are the calendar's, the same in every zone, so the day that is asked about is too."""
Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    PlainSerializer(format_duration, when_used="json"),
    WithJsonSchema({"type": "string"}),
]
