"""The Memories section's views."""

from app.tui.sections.memories.view import MemoriesView
from app.tui.views import ViewsSection


class Memories(ViewsSection):
    NAME = "memories"
    TITLE = "Memories"
    VIEWS = (MemoriesView,)
