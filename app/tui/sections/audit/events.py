"""The keeper's events since the app connected. Pausing holds the list still; the events keep coming."""

from datetime import tzinfo

from textual.content import Content

from app.tui.actions import Action
from app.tui.sections.audit.journal import JournalView, Page, page_of
from app.tui.session import Session
from vault.model.events import Event
from vault.model.times import bounds
from vault.model.zones import own_zone
from vault.operations.audit import AuditRequest
from widgets.audit.journal import JournalEntry
from widgets.text import dotted


class EventsView(JournalView):
    NAME = "events"
    TITLE = "Live events"
    ABOUT = "The keeper's events as they happen. Enter on one opens its memory."
    ACTIONS = (Action("Audit", "pause", "P", "Pause", "Hold the live events still, or follow them again"),)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._held: list[tuple[int, Event]] | None = None

    @property
    def state(self) -> Content:
        if self._held is None:
            return dotted(super().state, Content.styled("● live", "$verified"))
        last = self.session.recent[-1][0] if self.session.recent else 0
        new = last - (self._held[-1][0] if self._held else 0)
        return dotted(super().state, Content.styled(f"‖ paused, {new:,} new", "$pending"))

    def nothing(self) -> tuple[str, str]:
        return "Nothing has happened yet", "What agents store, recall and ask for shows as they do it."

    def action_pause(self) -> None:
        self._held = list(self.session.recent) if self._held is None else None
        self.reload()

    async def entries(self, wanted: AuditRequest, limit: int, before: int | None) -> Page:
        zone = own_zone().rules()
        events = [
            (number, event)
            for number, event in reversed(self.session.recent if self._held is None else self._held)
            if (before is None or number < before) and _matches(event, wanted, zone)
        ]
        places = await self.places({event.space for _, event in events})
        entries = [
            JournalEntry(
                number, each.at, each.type, each.agent, each.memory, places[each.space], each.details
            )
            for number, each in events[: limit + 1]
        ]
        return page_of(entries, limit)


def _matches(event: Event, wanted: AuditRequest, zone: tzinfo) -> bool:
    name = event.type.lower()
    since, until = bounds(wanted.since, wanted.until, zone)
    return (
        (not wanted.event or any(part in name for part in wanted.event))
        and (wanted.space is None or event.space in (None, wanted.space))
        and wanted.by in (None, event.agent)
        and wanted.memory in (None, event.memory)
        and (since or event.at) <= event.at <= (until or event.at)
        and all(
            word.lower() in f"{name} {event.agent or ''} {event.memory or ''} {event.details}".lower()
            for word in wanted.containing
        )
    )
