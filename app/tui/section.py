"""What a section of the workspace is. To add one, subclass this and list it in `app.tui.sections`."""

from typing import ClassVar

from textual.message import Message
from textual.widget import Widget

from app.tui.actions import Action
from app.tui.session import Session
from vault.model.events import EventType


class OpenSection(Message):
    """Asks the workspace to show another section, at the node or run graph with that id if one is given."""

    def __init__(self, name: str, subject: str | None = None) -> None:
        super().__init__()
        self.name = name
        self.subject = subject


class Section(Widget):
    """One tab of the workspace. It is mounted when first opened, and only the one on show is called."""

    DEFAULT_CSS = "Section { height: 1fr; }"

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]
    """The opening lines of its help."""
    ACTIONS: ClassVar[tuple[Action, ...]] = ()
    """Also set `BINDINGS = bindings(ACTIONS)`."""
    FIRST_FOCUS: ClassVar[str]
    """A selector. The section's keys work only while focus is inside it."""
    RELOAD_ON: ClassVar[frozenset[EventType]] = frozenset()

    def __init__(self, session: Session) -> None:
        super().__init__(id=self.NAME)
        self.session = session

    def reload(self) -> None:
        """It has come on show, the space has changed, or an event in `RELOAD_ON` came. Never block."""

    def point_at(self, subject: str) -> None:
        """Another section has sent the person here, to see this. `reload` follows."""

    def queue_changed(self) -> None:
        """`session.queue` has changed."""

    def tick(self) -> None:
        """A second has passed."""

    def leave(self) -> None:
        """Another section is about to be shown."""
