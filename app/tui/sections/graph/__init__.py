"""The graph, as a picture."""

from app.tui.sections.graph.section import Graph

__all__ = ["Graph"]
