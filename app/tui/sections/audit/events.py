"""The keeper's events since the app connected. Pausing holds the list still; the events keep coming."""

from datetime import tzinfo

from textual.content import Content

from app.tui.sections.audit.filter_syntax import read_filter
from app.tui.sections.audit.view import JournalView
from app.tui.session import Session
from vault.errors import Invalid, Limit
from vault.model.events import Event
from vault.model.times import bounds
from vault.model.zones import own_zone
from vault.operations.audit import AuditRequest
from widgets.audit.journal import Journal, JournalEntry

_MOST_SHOWN = 200


class EventsView(JournalView):
    KEY = "e"
    TITLE = "Live events"

    def __init__(self, session: Session) -> None:
        super().__init__(
            session, Journal("Newest first", "Filter: words, event:stored, agent:NAME, since:5m")
        )
        self._held: list[tuple[int, Event]] | None = None

    @property
    def state(self) -> Content:
        if self._held is None:
            return Content.styled("● live", "$verified")
        last = self.session.recent[-1][0] if self.session.recent else 0
        return Content.styled(
            f"‖ paused, {last - (self._held[-1][0] if self._held else 0):,} new", "$pending"
        )

    def offers(self, action: str) -> bool:
        return action == ("pause" if self._held is None else "resume") or super().offers(action)

    def action_pause(self) -> None:
        self._held = list(self.session.recent)
        self.reload()

    def action_resume(self) -> None:
        self._held = None
        self.reload()

    async def load(self) -> None:
        text, space = self.journal.filter.value.strip(), self.session.space
        try:
            wanted, zone = read_filter(text, self.session.clock()), own_zone().rules()
        except (Invalid, Limit) as error:
            self.journal.show_problem(error.message)
            return
        events = [
            (number, event)
            for number, event in reversed(self.session.recent if self._held is None else self._held)
            if (space is None or event.space in (None, space.id)) and _matches(event, wanted, zone)
        ]
        shown = events[:_MOST_SHOWN]
        places = await self.places({event.space for _, event in shown})
        nothing = ("Nothing matches", "Try other words, or press `esc` to see everything.")
        if not text:
            nothing = (
                "Nothing has happened yet",
                "What agents store, recall and ask for shows as they do it.",
            )
        entries = [
            JournalEntry(
                number, each.at, each.type, each.agent, each.memory, places[each.space], each.details
            )
            for number, each in shown
        ]
        self.journal.show(entries, nothing)
        self.journal.show_problem("")
        self.journal.show_count(f"{len(shown):,}{'+' * (len(events) > len(shown))}")
        self.post_message(self.Changed())


def _matches(event: Event, wanted: AuditRequest, zone: tzinfo) -> bool:
    name = event.type.lower()
    since, until = bounds(wanted.since, wanted.until, zone)
    return (
        (not wanted.event or any(part in name for part in wanted.event))
        and wanted.by in (None, event.agent)
        and wanted.memory in (None, event.memory)
        and (since or event.at) <= event.at <= (until or event.at)
        and all(
            word.lower() in f"{name} {event.agent or ''} {event.memory or ''} {event.details}".lower()
            for word in wanted.containing
        )
    )
