"""What callers are shown. Built only from nodes that have passed the gate."""

from datetime import datetime
from typing import Any, Literal

from vault.model.base import Model, omitted_if_empty
from vault.model.skills import Record
from vault.model.vocabulary import Fate, Level, Location, Mode, NodeType, State, Tier


class Mention(Model):
    id: str
    text: str


class Memory(Model):
    id: str
    text: str
    """For a sealed memory, its stub."""
    level: Level
    tier: Tier
    sealed: bool
    score: float = 0.0
    modes: list[Mode] = []
    metadata: dict[str, Any] = {}
    location: Location
    context: str
    at: datetime
    project: str | None = omitted_if_empty(None)
    title: str | None = omitted_if_empty(None)
    kind: str | None = omitted_if_empty(None)
    about: list[str] = omitted_if_empty([])
    tags: list[str] = omitted_if_empty([])
    category: str | None = omitted_if_empty(None)
    session: str | None = omitted_if_empty(None)
    steps: list[str] = omitted_if_empty([])
    record: Record | None = omitted_if_empty(None)
    derived_from: list[str] = omitted_if_empty([])
    dormant: bool = omitted_if_empty(False)
    superseded_by: str | None = omitted_if_empty(None)
    newer: str | None = omitted_if_empty(None)
    """A later memory that seems to replace this one."""
    contradicted_by: list[Mention] = omitted_if_empty([])
    stale: str | None = omitted_if_empty(None)
    """Which of the files and symbols that it names are gone from the reader's worktree."""
    branch: str | None = omitted_if_empty(None)
    """The branch that it was written on, if the reader's has not merged it."""
    shortened: bool = omitted_if_empty(False)
    """The text was cut to fit the budget; asking by id gives all of it."""


class Link(Model):
    type: str
    outgoing: bool
    id: str
    text: str
    valid_from: datetime | None
    valid_to: datetime | None


class Revision(Model):
    at: datetime
    agent: str
    change: str


class MemoryDetail(Memory):
    type: NodeType
    space: str
    importance: float
    author: str
    agents: list[str]
    created_at: datetime
    state: State
    expires_at: datetime | None
    fate: Fate
    pinned: bool = False
    muted: bool = omitted_if_empty(False)
    """The hook does not offer it."""
    ttl_at: datetime | None = None
    links: list[Link]
    more_links: int
    history: list[Revision]


RetentionState = Literal["active", "due", "forgotten", "dormant", "archived"]
"""`due` is past its end and no longer served, but not yet deleted."""


class Retained(Model):
    """One memory's countdown. It runs from `started_at` to `expires_at`, and ends in `fate`."""

    id: str
    text: str
    """Its beginning. For a sealed memory, that of its stub."""
    title: str | None = omitted_if_empty(None)
    level: Level
    sealed: bool
    space: str
    place: str
    """The space as a person knows it."""
    state: RetentionState
    started_at: datetime
    expires_at: datetime | None
    fate: Fate | None
    ttl_at: datetime | None
    warned: bool
    pinned: bool
    graph_ends_at: datetime | None = None
    """When its whole run graph expires, as things stand. That may come before its own end."""


class SpaceSummary(Model):
    id: str
    kind: str
    location: Location
    project: str | None
    name: str
    nodes: int
    memories: int = 0
    """The nodes that recall lists: not bare names, nor what was superseded."""
