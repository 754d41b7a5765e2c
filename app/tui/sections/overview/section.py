"""The Overview section's views."""

from app.tui.sections.overview.activity import ActivityView
from app.tui.sections.overview.vault import VaultView
from app.tui.views import ViewsSection


class Overview(ViewsSection):
    NAME = "overview"
    TITLE = "Overview"
    VIEWS = (
        ActivityView,
        VaultView,
    )
