"""Who is connected, and counts of what was done. Neither holds a memory's content."""

from datetime import datetime

from vault.model.base import Model


class SeenAgent(Model):
    """One name in one project. Both are claims."""

    name: str
    project: str | None
    sessions: int
    """How many are connected now. None are, once it has left."""
    last_call_at: datetime


class Activity(Model):
    """Counts for equal steps of time, oldest first. The last step holds the present hour."""

    step_hours: int
    stored: list[int]
    recalled: list[int]
    requested: list[int]
