"""The sections of the workspace, one module each. Their order here gives their tabs and number keys."""

from app.tui.section import Section
from app.tui.sections.approvals.section import Approvals
from app.tui.sections.audit.section import Audit
from app.tui.sections.findings.section import Findings
from app.tui.sections.graph.section import Graph
from app.tui.sections.memories.section import Memories
from app.tui.sections.overview.section import Overview
from app.tui.sections.retention.section import Retention

SECTIONS: tuple[type[Section], ...] = (
    Overview,
    Memories,
    Graph,
    Findings,
    Retention,
    Approvals,
    Audit,
)
