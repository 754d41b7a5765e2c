"""The feed's entries as sentences, and in detail."""

from datetime import date, datetime, tzinfo
from functools import partial

from textual.content import Content

from vault.model.display import counted
from vault.model.feed import FeedEntry, FeedItem, FeedKind, FeedSession
from vault.model.injections import Moment
from vault.model.vocabulary import Level
from widgets.detail_pane import Part, hanging, rule
from widgets.fields import labelled
from widgets.markdown import markdown
from widgets.overview.panel import justified
from widgets.text import dotted, line, place_name

_VERBS: dict[FeedKind, tuple[str, str]] = {
    "learned": ("learned", "$verified"),
    "corrected": ("corrected", "$warning"),
    "forgotten": ("forgot", "$warning"),
    "recalled": ("recalled", "$secondary"),
    "briefed": ("was briefed", "$secondary"),
    "injected": ("was told", "$secondary"),
    "captured": ("had", "$muted"),
    "muted": ("muted", "$warning"),
}
_MOMENTS: dict[Moment, str] = {
    "start": "as the session began",
    "resume": "as the session resumed",
    "restart": "as its context began afresh",
    "compaction": "at a compaction",
    "subagent": "to a subagent",
    "prompt": "with a prompt",
    "file": "as it touched a file",
}
_LONGEST_NAME = 20
_LONGEST_GIST = 240


def day_name(day: date, today: date) -> str:
    named = f"{day:%A} {day.day} {day:%B}" + (f" {day.year}" if day.year != today.year else "")
    near = {0: "Today", 1: "Yesterday"}.get((today - day).days)
    return f"{near}, {named}" if near else named


def sentence(entry: FeedEntry) -> Content:
    gists = (_gist(item, entry.kind) for item in entry.items[:1])
    return Content.assemble(_who_did_what(entry), (": ", "$muted"), *gists)


def detail(entry: FeedEntry, zone: tzinfo) -> list[Part]:
    session = entry.session
    occasion = f"{_time(entry.at, zone)}, {_MOMENTS[session.moment]}" if session else _time(entry.at, zone)
    parts: list[Part] = [dotted(_who_did_what(entry), line(occasion, "$muted"))]
    parts += [_session(session), rule] if session else [rule]
    bullet = Content.styled("• " if entry.count > 1 else "", "$muted")
    parts += [partial(hanging, bullet, _item(item, entry.kind)) for item in entry.items]
    if entry.count > 1:
        more = entry.count - len(entry.items)
        advice = f"and {more:,} more; enter lists them all" if more else "enter lists them one by one"
        parts.append(Content.styled(advice, "$muted"))
    return parts


def _time(at: datetime, zone: tzinfo) -> str:
    local = at.astimezone(zone)
    return f"{local:%H:%M:%S}"


def _who_did_what(entry: FeedEntry) -> Content:
    verb, style = _VERBS[entry.kind]
    if entry.kind == "learned" and entry.agent is None:
        verb = "stored"
    what = ""
    if entry.kind == "captured":
        what = " a session" if entry.count == 1 else f" {counted(entry.count, 'session')}"
    elif entry.count > 1:
        is_mixed = any(item.is_session for item in entry.items)
        what = f"{' on' * (entry.kind == 'briefed')} {entry.count:,} {'things' if is_mixed else 'memories'}"
    return Content.assemble(
        _name(entry.agent, "bold $agent") if entry.agent else ("You", "bold"),
        (f" {verb}", style),
        what,
        Content.styled(" in ", "$muted") + _name(entry.project, "") if entry.project else "",
    )


def _name(name: str, style: str) -> Content:
    return line(name, style).truncate(_LONGEST_NAME, ellipsis=True)


def _gist(item: FeedItem, kind: FeedKind) -> Content:
    """With what has become of it, unless the sentence says that already."""
    marks: list[str] = [item.state] if item.state in ("corrected", "forgotten") else []
    marks += ["muted"] * item.muted + ["secret"] * (item.level is Level.SECRET and bool(item.text))
    marks = [mark for mark in marks if mark != kind or mark == "corrected"]
    marks += filter(None, [_undone(item, kind)])
    text = " ".join(item.text[:_LONGEST_GIST].split())
    return Content.assemble(
        (f"({', '.join(marks)}) " if marks else "", "$muted"),
        line(text, "" if item.state == "current" else "$muted") if text else _withheld(item),
    )


def _undone(item: FeedItem, kind: FeedKind) -> str:
    """An undo adds no row, so the row of the forgetting has to say it."""
    return "brought back" if kind == "forgotten" and item.state in ("current", "corrected") else ""


def _withheld(item: FeedItem) -> Content:
    if item.state == "gone":
        return Content.styled("(gone)", "italic $muted")
    return Content.styled(f"(a {item.level} {'session' if item.is_session else 'memory'})", "italic $muted")


def _item(item: FeedItem, kind: FeedKind) -> list[Part]:
    if item.state == "gone":
        return [Content.styled("It is gone: purged or expired.", "italic $muted")]
    notes = dotted(
        line("session" if item.is_session else "", "$muted"),
        line(place_name(item.place), "$muted"),
        line(item.level if item.level.rank >= Level.SENSITIVE.rank else "", "$secret"),
        line(item.state if item.state != "current" else "", "$warning"),
        line("muted: the hook does not offer it" if item.muted else "", "$warning"),
        line(_undone(item, kind), "$verified"),
    )
    parts = [markdown(item.text) if item.text else _withheld(item), notes]
    if was := item.replaced:
        before = line(" ".join(was.text.split())) if was.text else _withheld(was)
        note = {"current": "taken back", "corrected": "r reverts it" * (item.state != "forgotten")}.get(
            was.state
        )
        parts.append(labelled([("Was", dotted(before, line(note or "", "$muted")))]))
    return parts


def _session(session: FeedSession) -> Part:
    title = line(session.title, "bold") if session.id else Content.styled("not captured", "italic $muted")
    key = line("s opens it" if session.id else "", "$muted")
    return lambda width: [
        justified(dotted(line("Session", "$muted"), line(session.client), title), key, width)
    ]
