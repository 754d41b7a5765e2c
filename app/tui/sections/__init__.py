"""The sections of the workspace, one module each. Their order here gives their tabs and number keys."""

from app.tui.section import Section
from app.tui.sections.approvals import Approvals
from app.tui.sections.audit import Audit
from app.tui.sections.findings import Findings
from app.tui.sections.graph import Graph
from app.tui.sections.memories import Memories
from app.tui.sections.overview import Overview
from app.tui.sections.retention import Retention

SECTIONS: tuple[type[Section], ...] = (
    Overview,
    Memories,
    Graph,
    Findings,
    Retention,
    Approvals,
    Audit,
)
