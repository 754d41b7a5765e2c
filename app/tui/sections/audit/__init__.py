"""The audit log, live events and the policy: three views of one section."""

from app.tui.sections.audit.section import Audit

__all__ = ["Audit"]
