"""A coding client's session as the vault takes it in: masked, and without tool output."""

from datetime import datetime
from typing import Literal

from vault.model.base import Model

Speaker = Literal["person", "agent", "command"]


class Passage(Model):
    key: str
    """The same wherever this turn is read again: in a rewritten, moved, compressed or forked transcript."""
    at: datetime
    speaker: Speaker
    text: str
    """What was said, or a command with its outcome."""


class Leak(Model):
    """Where a credential lies in a transcript. It never holds the value."""

    kind: str
    file: str
    line: int
    at: datetime


class SessionRecord(Model):
    """One session with its subagents, as far as its transcript goes."""

    client: str
    source_id: str
    """The client's own id for it."""
    forked_from: str | None = None
    folder: str | None = None
    branch: str | None = None
    title: str
    passages: list[Passage]
    """All that still stands, oldest first. A turn that was rewound is not among them."""
    files_read: list[str] = []
    files_changed: list[str] = []
    outside: bool = False
    """It read the web, another MCP server or a network command's output, so others' words may be in it."""
    given: list[str] = []
    """Ids that stood in Lockleaf's replies and injections: the memories that it may quote."""
    heard: list[int] = []
    """The `fingerprints` of those replies, since some name no id. They are never stored."""
    leaks: list[Leak] = []
    skipped_lines: int = 0
