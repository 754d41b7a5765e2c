"""What happened, for subscribers and for the audit log. Neither holds a memory's content."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from vault.model.base import Model, omitted_if_empty


class EventType(StrEnum):
    FACT_STORED = "FACT_STORED"
    FACT_RETRIEVED = "FACT_RETRIEVED"
    FACT_CHANGED = "FACT_CHANGED"
    POLICY_CHANGED = "POLICY_CHANGED"
    GRAPH_CHANGED = "GRAPH_CHANGED"
    SYNCED = "SYNCED"
    BACKED_UP = "BACKED_UP"
    CAPTURE_STOPPED = "CAPTURE_STOPPED"
    LEAKS_FOUND = "LEAKS_FOUND"
    GC_RUN = "GC_RUN"
    RETENTION_WARNING = "RETENTION_WARNING"
    INDEX_REBUILT = "INDEX_REBUILT"
    COMMUNITY_UPDATED = "COMMUNITY_UPDATED"
    APPROVAL_REQUESTED = "APPROVAL_REQUESTED"
    APPROVAL_CHANGED = "APPROVAL_CHANGED"
    """Whoever asked has gone, or has come back. The request still waits."""
    APPROVAL_GRANTED = "APPROVAL_GRANTED"
    APPROVAL_DENIED = "APPROVAL_DENIED"
    APPROVAL_EXPIRED = "APPROVAL_EXPIRED"
    APPROVAL_REVOKED = "APPROVAL_REVOKED"
    AGENT_CONNECTED = "AGENT_CONNECTED"
    AGENT_DISCONNECTED = "AGENT_DISCONNECTED"
    FEED_GREW = "FEED_GREW"
    EVENTS_DROPPED = "EVENTS_DROPPED"
    """The subscriber fell behind and should read the current state again."""


PRESENCE = frozenset({EventType.AGENT_CONNECTED, EventType.AGENT_DISCONNECTED, EventType.FEED_GREW})
"""Sent only to a reviewer who asks for them."""


class Event(Model):
    type: EventType
    at: datetime
    agent: str | None = omitted_if_empty(None)
    space: str | None = omitted_if_empty(None)
    memory: str | None = omitted_if_empty(None)
    details: dict[str, Any] = omitted_if_empty({})


class AuditEntry(Model):
    seq: int
    at: datetime
    event: str
    agent: str
    memory: str | None = None
    space: str | None = None
    details: dict[str, Any] = {}
