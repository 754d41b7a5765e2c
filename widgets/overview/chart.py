"""Activity as two bands of bars, stored above recalled. A mark on the axis shows a request.

Each band has its own label and scale, so an import doesn't flatten the recalls, and colour isn't needed.
"""

from itertools import pairwise

from textual.content import Content

from vault.model.overview import Activity
from widgets.overview.panel import centred

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_TICKS = 4


def chart(activity: Activity, width: int, height: int) -> list[Content]:
    if not any((*activity.stored, *activity.recalled, *activity.requested)):
        advice = "What agents store and recall is charted here.\nBring your notes: lockleaf import FILE"
        return centred(Content.styled("No activity in this period", "bold"), advice, width, height)
    bands = (("stored", activity.stored, "$series-1"), ("recalled", activity.recalled, "$series-2"))
    gutter = max(len(f"{sum(counts):,} recalled  ") for _, counts, _ in bands)
    steps, rows = len(activity.stored), max(2, height - 2)
    room = max(width - gutter, steps)
    # Equal steps leave a few columns over. They go to the gutter, so that "now" is at the edge.
    gutter, step = gutter + room % steps, room // steps
    heights = pairwise((0, (rows + 1) // 2, rows))
    lines = [
        line
        for (name, counts, style), (low, high) in zip(bands, heights, strict=True)
        for line in _band(name, counts, style, gutter, step, high - low)
    ]
    marks = (
        Content.assemble(("◆", "$pending") if asked else ("─", "$outline"), ("─" * (step - 1), "$outline"))
        for asked in activity.requested
    )
    asked = _total(sum(activity.requested), "asked ◆", "$pending")
    lines.append(Content.assemble(asked.truncate(gutter, pad=True), *marks))
    return [*lines, Content.styled(" " * gutter + _times(activity, step * steps), "$muted")]


def _band(name: str, counts: list[int], style: str, gutter: int, step: int, rows: int) -> list[Content]:
    peak, bar = max(counts), max(1, step - 1)
    labels = [_total(sum(counts), name, style), Content.styled(f"peak {peak:,}", "$muted")][:rows]
    labels = [Content()] * (rows - len(labels)) + labels
    # The top half row stays clear, to part the bands. Any count above zero shows.
    heights = [max(2, round(count / peak * (rows * 8 - 4))) if count else 0 for count in counts]
    lines = []
    for row, label in zip(reversed(range(rows)), labels, strict=True):
        bars = (
            ((_EIGHTHS[max(0, min(8, eighths - row * 8))] * bar).ljust(step), style)
            if eighths or row
            else (("_" * bar).ljust(step), "$outline")
            for eighths in heights
        )
        lines.append(Content.assemble(label.truncate(gutter, pad=True), *bars))
    return lines


def _total(count: int, name: str, style: str) -> Content:
    return Content.assemble((f"{count:,} ", "bold"), (name, style))


def _times(activity: Activity, room: int) -> str:
    hours = len(activity.stored) * activity.step_hours
    length, unit = (hours, "h") if hours <= 48 else (hours // 24, "d")
    every = -(-length // _TICKS) if length % 5 else length // 5
    labels = ""
    for ago in range(length, 0, -every):
        place, label = (length - ago) * room // length, f"{ago}{unit} ago"
        if len(labels) <= place < room - len(label) - len(" now"):
            labels = labels.ljust(place) + label
    return labels.ljust(room - len("now")) + "now"
