"""Finds the dates and English time phrases in a query. Days are those of the zone of `now`."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {"a": 1, "an": 1, "few": 3, "couple of": 2} | {word: n for n, word in enumerate(_NUMBERS, 1)}

_FULL_MONTH = "|".join(_MONTHS)
_MONTH = rf"(?P<month>{_FULL_MONTH}|(?:{'|'.join(name[:3] for name in _MONTHS)}|sept)\.?)"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_COUNT = rf"(?P<count>[0-9]{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>hour|day|week|month|year)"

# An event is often written down some days afterwards, and seldom before.
_LATE_SECONDS = 7 * 86_400
_EARLY_SECONDS = _LATE_SECONDS / 3
_YEARS_BACK = 12


@dataclass(frozen=True)
class Period:
    phrase: str
    spans: list[tuple[datetime, datetime]]
    """Several, if it names no year."""
    is_relative: bool = False

    @property
    def days(self) -> float:
        start, end = self.spans[0]
        return (end - start) / timedelta(days=1)

    def closeness(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """1 inside the period, and falling off around it."""
        # "Yesterday" asks for what was stored then; a date may be the subject of a later note.
        strictness = 7 if self.is_relative else 1
        distance = np.full(len(times), np.inf)
        for start, end in self.spans:
            early, late = (
                (start.timestamp() - times) / _EARLY_SECONDS,
                (times - end.timestamp()) / _LATE_SECONDS,
            )
            distance = np.minimum(distance, np.maximum(early, late))
        return np.asarray(np.exp(-strictness * np.maximum(distance, 0)))

    def holds(self, times: NDArray[np.float64]) -> NDArray[np.bool_]:
        inside = np.zeros(len(times), np.bool_)
        for start, end in self.spans:
            inside |= (times >= start.timestamp()) & (times < end.timestamp())
        return inside


def period_in(query: str, now: datetime) -> Period | None:
    for pattern, read in _FORMS:
        for found in pattern.finditer(query):
            if spans := read({name: part.lower() for name, part in found.groupdict().items() if part}, now):
                return Period(found[0], spans, read is not _calendar)
    return None


Parts = dict[str, str]
Spans = list[tuple[datetime, datetime]]


def _calendar(parts: Parts, now: datetime) -> Spans:
    name, day = parts.get("month", "1"), int(parts.get("day", 1))
    month = int(name) if name.isdigit() else [known[:3] for known in _MONTHS].index(name[:3]) + 1
    length = _length("day" if "day" in parts else "month" if "month" in parts else "year", 1)
    years = [int(parts["year"])] if "year" in parts else range(now.year, now.year - _YEARS_BACK, -1)
    return [
        (start := datetime(year, month, day, tzinfo=now.tzinfo), start + length)
        for year in years
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    ]


def _named_day(parts: Parts, now: datetime) -> Spans:
    name = parts["name"]
    if name in _WEEKDAYS:
        back = (now.weekday() - _WEEKDAYS.index(name) - 1) % 7 + 1
    else:
        back = int(name in ("yesterday", "last night"))
    return _unit_ago("day", back, now)


def _this_or_last(parts: Parts, now: datetime) -> Spans:
    unit = parts["unit"]
    start, end = _unit_ago(unit, int(parts["which"] != "this"), now)[0]
    # "Last week" is said both of the calendar's week and of the seven days up to yesterday.
    return [(start, max(end, _start_of("day", now) - timedelta(days=1)) if unit == "week" else end)]


def _ago(parts: Parts, now: datetime) -> Spans:
    return _unit_ago(parts["unit"], _count(parts), now)


def _past(parts: Parts, now: datetime) -> Spans:
    now = now.astimezone(UTC)  # Hours that have passed, whatever the clocks did meanwhile.
    return [(now - _length(parts["unit"], _count(parts)), now + timedelta(seconds=1))]


def _unit_ago(unit: str, count: int, now: datetime) -> Spans:
    start = _start_of(unit, now) - _length(unit, count)
    return [(start, start + _length(unit, 1))]


def _start_of(unit: str, now: datetime) -> datetime:
    hour = now.replace(minute=0, second=0, microsecond=0)
    day = hour.replace(hour=0)
    week, month = day - timedelta(days=day.weekday()), day.replace(day=1)
    return {"hour": hour, "day": day, "week": week, "month": month, "year": month.replace(month=1)}[unit]


def _length(unit: str, count: int) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})


def _count(parts: Parts) -> int:
    count = parts.get("count", "1")
    return _COUNTS.get(count) or int(count)


_FORMS: list[tuple[re.Pattern[str], Callable[[Parts, datetime], Spans]]] = [
    (re.compile(rf"\b{form}(?![\w-])", re.IGNORECASE | re.ASCII), read)
    for form, read in (
        (rf"{_YEAR}[-/](?P<month>[01]?[0-9])[-/]{_DAY}", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}", _calendar),
        (rf"{_MONTH} {_DAY}(?:, ?| ){_YEAR}", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"{_YEAR}-(?P<month>[01][0-9])", _calendar),
        (rf"{_MONTH} {_DAY}", _calendar),
        (rf"(?:on|the) {_DAY} (?:of )?{_MONTH}", _calendar),
        # "May" and "march" are also verbs.
        (
            rf"(?:(?:in|of|the|last|during) |(?!may|march))(?P<month>{_FULL_MONTH})",
            _calendar,
        ),
        (rf"(?:in|during|of) {_YEAR}", _calendar),
        (rf"(?:a )?{_COUNT} {_UNIT}s? ago", _ago),
        (rf"(?:last|past) {_COUNT} {_UNIT}s", _past),
        (rf"(?:past|the last) {_UNIT}", _past),
        (rf"(?P<which>this|last|previous) {_UNIT}", _this_or_last),
        (r"(?P<name>yesterday|today|tonight|last night|this morning|this afternoon)", _named_day),
        (rf"(?:last|on) (?P<name>{'|'.join(_WEEKDAYS)})", _named_day),
    )
]
