"""The Inbox's title in the strip, with how much waits there."""

from collections.abc import Callable

from textual.content import Content

from app.tui.background import Job
from app.tui.sections.overview.inbox.view import InboxView
from app.tui.views import ViewsSection
from vault.operations.base import Scoped
from vault.operations.inbox import COUNT_INBOX


class InboxCount:
    """Facts are checked only while the Inbox is open. Until then the count is a least one, with a `+`."""

    def __init__(self, section: ViewsSection, show: Callable[[Content], None]) -> None:
        self._section, self._show = section, show
        self._facts: int | None = None
        self._job = Job(section, self._load)

    def reload(self) -> None:
        if not isinstance(self._section.view, InboxView):
            self._job.start()

    def view_changed(self) -> None:
        if isinstance(view := self._section.view, InboxView):
            self._facts = sum(item.kind in ("conflict", "stale") for item in view.waiting)
            self._draw(len(view.waiting))

    async def _load(self) -> None:
        session = self._section.session
        counted = await session.call(COUNT_INBOX, Scoped(space=session.space.id if session.space else None))
        if not isinstance(self._section.view, InboxView):
            self._draw(counted.count + (self._facts or 0))

    def _draw(self, count: int) -> None:
        number = f" {count:,}{'+' if self._facts is None else ''}" if count else ""
        self._show(Content.assemble(InboxView.TITLE, (number, "bold $pending")))
