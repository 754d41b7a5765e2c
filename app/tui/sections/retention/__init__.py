"""The Retention section."""

from app.tui.sections.retention.section import Retention

__all__ = ["Retention"]
