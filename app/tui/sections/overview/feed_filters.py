"""The Activity view's filter form, and what its values ask of the feed."""

from datetime import date, timedelta
from typing import Any

from vault.model.feed import KEPT, FeedKind
from vault.operations.feed import FeedNames
from widgets.form_dialog import FormField, Values
from widgets.overview.feed import day_name

_KINDS: dict[str, tuple[str, list[FeedKind]]] = {
    "learned": ("learned or corrected", ["learned", "corrected"]),
    "told": ("told: recalled, briefed or injected", ["recalled", "briefed", "injected"]),
    "corrected": ("corrected", ["corrected"]),
    "forgotten": ("forgotten", ["forgotten"]),
    "recalled": ("recalled", ["recalled"]),
    "briefed": ("briefed", ["briefed"]),
    "injected": ("injected", ["injected"]),
    "captured": ("sessions captured", ["captured"]),
    "muted": ("muted: no longer injected", ["muted"]),
}
# An agent may have any name, so the person is told from all of them by a prefix.
_PERSON, _AGENT = "you", "agent "


def fields(names: FeedNames, today: date) -> list[FormField]:
    days = (today - timedelta(days=ago) for ago in range(KEPT.days + 1))
    agents = {_AGENT + name: name for name in names.agents}
    return [
        FormField("day", "Day", choices={"": "any"} | {str(day): day_name(day, today) for day in days}),
        FormField("kind", "Kind", choices={"": "any"} | {kind: reads for kind, (reads, _) in _KINDS.items()}),
        FormField("project", "Project", choices={"": "any"} | {name: name for name in names.projects}),
        FormField("agent", "Agent", choices={"": "any", _PERSON: "you", **agents}),
    ]


def arguments(filters: Values) -> dict[str, Any]:
    who = filters.get("agent", "")
    return {
        "since": filters.get("day"),
        "until": filters.get("day"),
        "kinds": _KINDS[filters["kind"]][1] if "kind" in filters else [],
        "project": filters.get("project"),
        "agent": who.removeprefix(_AGENT) if who.startswith(_AGENT) else None,
        "by_person": who == _PERSON,
    }


def words(filters: Values) -> str:
    return " · ".join(value.removeprefix(_AGENT) for value in filters.values())
