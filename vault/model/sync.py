"""Where a vault syncs, and how that is going."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from vault.model.base import Model, Request


class Destination(Request):
    url: Annotated[str, Field(min_length=1, max_length=4096)]
    """An absolute folder, or `s3://bucket/prefix`."""
    access: Annotated[dict[str, str], Field(repr=False)] = {}
    """For S3: the keys, region and endpoint. They are kept in the vault, and never shown."""


class SyncState(Model):
    url: str | None
    vault: str
    """The same on every replica of one vault."""
    replica: str
    replicas: int
    last_at: datetime | None
    """When an exchange last ended, with or without `problems`."""
    sent: int = 0
    received: int = 0
    """Changes, in that exchange."""
    unsent: int = 0
    held_back: int = 0
    """Changes from a newer release, which wait for an upgrade."""
    conflicts: list[str] = []
    """Policy keys that two replicas changed at once."""
    problems: list[str] = []
