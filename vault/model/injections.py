"""What a hook put in front of an agent, and where. It never holds a prompt."""

from datetime import datetime
from typing import Literal

from vault.model.base import Model

Moment = Literal["start", "resume", "restart", "compaction", "subagent", "prompt", "file"]
"""After a `restart` or a `compaction` the agent has lost what it was given. Only the first takes text."""


class Injection(Model):
    at: datetime
    client: str
    session: str
    """The client's own id for it; empty if it gave none."""
    subagent: str = ""
    project: str | None = None
    moment: Moment
    ids: list[str]
    """Of memories and of past sessions."""
