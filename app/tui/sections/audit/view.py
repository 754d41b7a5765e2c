"""What the section's views have in common."""

from typing import ClassVar

from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from app.tui.background import Job
from app.tui.section import OpenSection
from app.tui.session import Session
from vault.operations.base import Nothing
from vault.operations.status import SPACES
from widgets.audit.journal import Journal
from widgets.text import place_name


class View(Widget):
    DEFAULT_CSS = "View { height: 1fr; }"

    KEY: ClassVar[str]
    TITLE: ClassVar[str]

    class Changed(Message):
        """Its `state`, or what it `offers`, is different now."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def main(self) -> Widget:
        """What has focus when the view opens."""
        raise NotImplementedError

    @property
    def state(self) -> Content:
        raise NotImplementedError

    def offers(self, action: str) -> bool:
        raise NotImplementedError

    def reload(self) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        """A second has passed."""


class JournalView(View):
    def __init__(self, session: Session, journal: Journal) -> None:
        super().__init__(session)
        self.journal = journal
        self.compose_add_child(journal)
        self._places: dict[str | None, str | None] = {None: None}
        self._listing = Job(self, self.load)

    @property
    def main(self) -> Widget:
        return self.journal.rows

    async def load(self) -> None:
        raise NotImplementedError

    def reload(self) -> None:
        self._listing.start()

    def offers(self, action: str) -> bool:
        field = self.journal.filter
        if action == "clear":
            return bool(field.value) or field.has_focus
        return action == "filter" and not field.has_focus

    def on_input_changed(self) -> None:
        self.reload()

    def on_option_list_option_selected(self) -> None:
        if (current := self.journal.current) and current.memory:
            self.post_message(OpenSection("memories", current.memory))

    def action_filter(self) -> None:
        self.screen.set_focus(self.journal.filter)

    def action_clear(self) -> None:
        self.journal.filter.clear()
        self.screen.set_focus(self.main)

    async def places(self, space_ids: set[str | None]) -> dict[str | None, str | None]:
        """Spaces as a person knows them. One that is gone has no name."""
        if space_ids - self._places.keys():
            self._places |= dict.fromkeys(space_ids - self._places.keys())
            for space in (await self.session.call(SPACES, Nothing())).spaces:
                self._places[space.id] = place_name(f"{space.project or 'global'}/{space.name}")
        return self._places
