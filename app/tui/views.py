"""A section whose views take turns under one strip. To add a view, list it in its section's `VIEWS`."""

from collections.abc import Iterator
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from app.tui.actions import Action, bindings
from app.tui.section import Section
from app.tui.session import Session
from vault.model.events import EventType
from widgets.view_strip import ViewStrip


class View(Section):
    """A section within a section: it declares and is called the same. Its `ACTIONS` become its bindings."""

    class Changed(Message):
        """Its `state` is different now."""

    def __init_subclass__(cls, **options: Any) -> None:
        if "ACTIONS" in vars(cls):
            cls.BINDINGS = bindings(cls.ACTIONS)
        super().__init_subclass__(**options)

    def __init__(self, session: Session) -> None:
        super().__init__(session, id=f"{self.NAME}-view")

    @property
    def state(self) -> Content:
        """A few words for the right of the strip."""
        return Content()


class ViewsSection(Section):
    """It opens on the first of its `VIEWS`, and mounts each other one when that is first shown."""

    BLANK = True
    VIEWS: ClassVar[tuple[type[View], ...]]
    ACTIONS: ClassVar[tuple[Action, ...]] = (
        Action("Views", "step_view(1)", "v,right_square_bracket", "View", "Show the next view", True, False),
        Action("Views", "step_view(-1)", "left_square_bracket", "Back", "Show the view before", False, False),
    )
    BINDINGS = bindings(ACTIONS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = self.VIEWS[0](session)
        self._opened = {self.view.NAME: self.view}
        self._strip = ViewStrip({kind.NAME: kind.TITLE for kind in self.VIEWS})

    @classmethod
    def views(cls) -> dict[str, str]:
        return {kind.NAME: kind.TITLE for kind in cls.VIEWS}

    @property
    def main(self) -> Widget:
        return self.view.main

    @property
    def about(self) -> str:
        return self.view.about

    @property
    def reloads_on(self) -> frozenset[EventType]:
        return self.view.reloads_on

    def compose(self) -> ComposeResult:
        yield self._strip
        yield self.view

    def actions(self) -> Iterator[tuple[Widget, Action]]:
        yield from self.view.actions()
        yield from super().actions()

    async def open_view(self, name: str | None) -> None:
        name = name or self.VIEWS[0].NAME
        if name not in self._opened:
            self._opened[name] = next(kind for kind in self.VIEWS if name == kind.NAME)(self.session)
            self._opened[name].display = False
            await self.mount(self._opened[name])
        if self._opened[name] is not self.view:
            self.view.leave()
            self.view.display = False
            self.view = self._opened[name]
            self.view.display = True
            self._strip.select(name)

    def reload(self) -> None:
        self.view.reload()
        self.on_view_changed()

    def point_at(self, subject: str) -> None:
        self.view.point_at(subject)

    def queue_changed(self) -> None:
        self.view.queue_changed()

    def tick(self) -> None:
        self.view.tick()

    def leave(self) -> None:
        self.view.leave()

    def on_view_changed(self) -> None:
        shown, state = self._strip.summary.content, self.view.state
        if not (isinstance(shown, Content) and shown.is_same(state)):
            self._strip.summary.update(state, layout=False)

    async def on_view_strip_picked(self, event: ViewStrip.Picked) -> None:
        await self.action_view(event.view)

    async def action_step_view(self, step: int) -> None:
        await self.action_view(self._strip.neighbour(step))

    async def action_view(self, name: str) -> None:
        await self.open_view(name)
        if self.is_on_show:
            self.screen.set_focus(self.main)
            self.reload()
