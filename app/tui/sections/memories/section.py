"""The Memories section's views."""

from app.tui.sections.memories.files import FilesView
from app.tui.sections.memories.projects import ProjectsView
from app.tui.sections.memories.rules.view import RulesView
from app.tui.sections.memories.sessions import SessionsView
from app.tui.sections.memories.view import MemoriesView
from app.tui.views import ViewsSection


class Memories(ViewsSection):
    NAME = "memories"
    TITLE = "Memories"
    VIEWS = (MemoriesView, RulesView, SessionsView, FilesView, ProjectsView)
