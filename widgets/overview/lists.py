"""Who is connected, and what expires next."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from textual.content import Content

from vault.model.overview import SeenAgent
from vault.model.views import Retained
from widgets.overview.panel import centred, fitted, justified, meter
from widgets.text import dotted, line, place_name
from widgets.times import countdown, relative, span

_SOON = timedelta(days=7)
_WIDE = 48
_UNIT = re.compile(r" (m|h|d|y)(?:inute|our|ay|ear)s?")


def at_a_glance(seen: Sequence[SeenAgent], problems: Sequence[str]) -> Content:
    """One line: the first problem, and who is connected."""
    connected = [
        Content.assemble(
            ("● ", "$verified"),
            line(agent.name, "$agent"),
            line(f" in {agent.project}" if agent.project else "", "$muted"),
        )
        for agent in seen
        if agent.sessions
    ]
    who = Content("  ").join(connected) or Content.styled("○ No agent is connected", "$muted")
    return dotted(line(f"! {problems[0]}", "$error") if problems else None, who)


def agents(seen: Sequence[SeenAgent], now: datetime, width: int, height: int) -> list[Content]:
    if not seen:
        headline = Content.styled("No agent has called yet", "bold")
        return centred(headline, "Add one: lockleaf connect CLIENT", width, height)
    rows = []
    for agent in seen:
        mark, style = (("● ", "$verified"), "bold $agent") if agent.sessions else (("○ ", "$muted"), "$muted")
        name = Content.assemble(mark, line(agent.name, style), f" ({agent.sessions})" * (agent.sessions > 1))
        when = relative(min(agent.last_call_at, now), now)
        if width >= _WIDE:
            when = f"{'called' if agent.sessions else 'gone, called'} {when}"
        else:
            when = _UNIT.sub(r"\1", when)
        who = dotted(name, line(agent.project or "no project", "$muted"))
        rows.append(justified(who, Content.styled(when, "$muted"), width))
    return fitted(rows, height)


def expiring(memories: Sequence[Retained], now: datetime, width: int, height: int) -> list[Content]:
    rows = [_countdown(each, each.expires_at, now, width) for each in memories if each.expires_at]
    headline = Content.styled("Nothing is counting down", "bold")
    return rows[:height] or centred(headline, "Unused memories show here\nbefore they lapse.", width, height)


def _countdown(memory: Retained, end: datetime, now: datetime, width: int) -> Content:
    left = max(end - now, timedelta())
    is_soon = left <= _SOON
    style = "$expiring" if is_soon else "$muted"
    time = countdown(end, now) if left < timedelta(hours=1) else span(left)
    right = Content.styled(f"{time:>8}", style)
    if width >= _WIDE:
        share = left / max(end - memory.started_at, timedelta(seconds=1))
        right = Content.assemble(right, (f" → {memory.fate or '':<8}", "$muted"))
        if width >= _WIDE + 20:
            right = Content.assemble(" ", meter(share, 8, style), " ", right)
    withheld = f"({memory.level}, in {place_name(memory.place)})"
    text = line(memory.text) if memory.text else line(withheld, "$muted")
    return justified(Content.assemble(("! " if is_soon else "· ", style), text), right, width)
