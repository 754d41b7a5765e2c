"""The Overview section's views."""

from functools import partial

from app.tui.sections.overview.activity import ActivityView
from app.tui.sections.overview.inbox.count import InboxCount
from app.tui.sections.overview.inbox.view import InboxView
from app.tui.sections.overview.vault import VaultView
from app.tui.session import Session
from app.tui.views import ViewsSection


class Overview(ViewsSection):
    NAME = "overview"
    TITLE = "Overview"
    VIEWS = (
        ActivityView,
        InboxView,
        VaultView,
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._count = InboxCount(self, partial(self._strip.retitle, InboxView.NAME))

    def reload(self) -> None:
        super().reload()
        self._count.reload()

    def on_view_changed(self) -> None:
        super().on_view_changed()
        self._count.view_changed()
