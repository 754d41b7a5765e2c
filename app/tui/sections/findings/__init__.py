"""The Findings section."""

from app.tui.sections.findings.section import Findings

__all__ = ["Findings"]
