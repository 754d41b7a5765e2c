"""The Findings section: one run graph's findings, coverage and synthesis, and the list of all graphs."""

from app.tui.sections.findings.choice import GraphChooser
from app.tui.sections.findings.coverage import CoverageView
from app.tui.sections.findings.findings import FindingsView
from app.tui.sections.findings.graphs import GraphsView
from app.tui.sections.findings.synthesis import SynthesisView


class Findings(GraphChooser):
    NAME = "findings"
    TITLE = "Findings"
    VIEWS = (FindingsView, CoverageView, SynthesisView, GraphsView)
