"""What a section of the workspace is. To add one, subclass this and list it in `app.tui.sections`."""

from collections.abc import Iterator
from typing import ClassVar

from textual.message import Message
from textual.widget import Widget

from app.tui.actions import Action
from app.tui.session import Session
from vault.model.events import EventType


class OpenSection(Message):
    """Asks for a `section` or `section/view`, at the node or run graph with that id, if any."""

    def __init__(self, name: str, subject: str | None = None) -> None:
        super().__init__()
        self.name = name
        self.subject = subject


class NarrowTo(Message):
    """Asks for the memories of this store, and narrows the whole app to it."""

    def __init__(self, space_id: str) -> None:
        super().__init__()
        self.space_id = space_id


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

    def __init__(self, session: Session, *, id: str | None = None) -> None:
        super().__init__(id=id or self.NAME)
        self.session = session

    @classmethod
    def views(cls) -> dict[str, str]:
        """The names that `open_view` takes, and their titles."""
        return {}

    @property
    def main(self) -> Widget:
        """What has focus when it comes on show."""
        return self.query_one(self.FIRST_FOCUS)

    @property
    def about(self) -> str:
        return self.ABOUT

    @property
    def reloads_on(self) -> frozenset[EventType]:
        return self.RELOAD_ON

    @property
    def is_on_show(self) -> bool:
        return all(node.display for node in self.ancestors_with_self if isinstance(node, Section))

    def actions(self) -> Iterator[tuple[Widget, Action]]:
        """What the help and the palette list, each with the widget that runs it."""
        return ((self, action) for action in self.ACTIONS)

    async def open_view(self, name: str | None) -> None:
        """Turns to that one of its `views`, or else to the first. `reload` follows."""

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
