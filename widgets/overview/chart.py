"""Activity as bars: for each step of time, what was stored beside what was recalled.

The two differ in place and in fill as well as in colour. A mark on the axis shows a request.
"""

from itertools import pairwise

from textual.content import Content

from vault.model.overview import Activity
from widgets.overview.panel import centred

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_STORED, _RECALLED = "$series-1", "$series-2"
_TICKS = 4


def chart(activity: Activity, width: int, height: int) -> list[Content]:
    if not any((*activity.stored, *activity.recalled, *activity.requested)):
        advice = "What agents store and recall is charted here.\nBring your notes: lockleaf import FILE"
        return centred(Content.styled("No activity in this period", "bold"), advice, width, height)
    top = _round_up(max(*activity.stored, *activity.recalled))
    gutter = len(f"{top:,}") + 1
    steps, rows = len(activity.stored), max(1, height - 3)
    room = max(width - gutter - 1, 2 * steps)
    step = room // steps
    bar = max(1, (step - 1) // 2)
    starts = [number * room // steps for number in range(steps + 1)]
    widths = [end - start for start, end in pairwise(starts)]
    scale = {rows - 1: top, **({rows // 2 - 1: top // 2} if rows >= 6 and rows % 2 == top % 2 == 0 else {})}
    lines = [_legend(activity).pad_left(gutter + 1)]
    for row in reversed(range(rows)):
        label = f"{scale[row]:,} ┤" if row in scale else "│"
        parts: list[str | tuple[str, str]] = [(label.rjust(gutter + 1), "$muted")]
        for stored, recalled, cells in zip(activity.stored, activity.recalled, widths, strict=True):
            parts += [
                (_EIGHTHS[_level(stored, top, rows, row)] * bar, _STORED),
                (_shaded(_level(recalled, top, rows, row)) * bar, _RECALLED),
                " " * (cells - 2 * bar),
            ]
        lines.append(Content.assemble(*parts))
    axis = [
        Content.assemble(("◆", "$pending") if asked else ("─", "$muted"), ("─" * (cells - 1), "$muted"))
        for asked, cells in zip(activity.requested, widths, strict=True)
    ]
    lines.append(Content.assemble(("0 └".rjust(gutter + 1), "$muted"), *axis))
    return [*lines, Content.styled(" " * (gutter + 1) + _times(activity, room), "$muted")]


def _round_up(peak: int) -> int:
    unit: int = 10 ** (len(str(peak)) - 1)
    return max(2, -(-peak // unit) * unit)


def _level(count: int, top: int, rows: int, row: int) -> int:
    """In eighths of this row. Any count above zero shows."""
    eighths = max(1, round(count / top * rows * 8)) if count else 0
    return max(0, min(8, eighths - row * 8))


def _shaded(level: int) -> str:
    return "▓" if level == 8 else _EIGHTHS[level]


def _legend(activity: Activity) -> Content:
    entries = (
        ("█", _STORED, activity.stored, "stored"),
        ("▓", _RECALLED, activity.recalled, "recalled"),
        ("◆", "$pending", activity.requested, "asked of you"),
    )
    return Content("   ").join(
        Content.assemble((mark, style), (f" {sum(counts):,} ", "bold"), (label, "$muted"))
        for mark, style, counts, label in entries
    )


def _times(activity: Activity, room: int) -> str:
    hours = len(activity.stored) * activity.step_hours
    length, unit = (hours, "h") if hours <= 48 else (hours // 24, "d")
    every = max(1, length // _TICKS)
    labels = ""
    for ago in range(length, 0, -every):
        if ago >= every:
            labels = labels.ljust((length - ago) * room // length) + f"{ago}{unit} ago"
    return labels.ljust(room - 3) + "now"
