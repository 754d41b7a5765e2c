"""Who is connected."""

from datetime import datetime

from vault.model.base import Model


class SeenAgent(Model):
    """One name in one project. Both are claims."""

    name: str
    project: str | None
    sessions: int
    """How many are connected now. None are, once it has left."""
    last_call_at: datetime
