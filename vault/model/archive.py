"""One line of an exported archive. A change here needs a new version in `vault.formats.archive_file`."""

from datetime import datetime

from vault.model.approvals import SealedSecret
from vault.model.base import Model, omitted_if_empty
from vault.model.graph import Content
from vault.model.vocabulary import Level, NodeType, Tier


class ArchivedEdge(Model):
    source: str
    target: str
    type: str
    strength: float
    valid_from: datetime | None
    valid_to: datetime | None


class ArchivedMemory(Content):
    id: str
    space: str
    place: str
    type: NodeType
    level: Level
    tier: Tier
    category: str | None
    importance: float
    author: str
    created_at: datetime
    at: datetime | None
    archived_at: datetime
    superseded_by: str | None
    edges: list[ArchivedEdge]
    envelope: bytes | None
    """A secret stays sealed, and the other fields hold its stub."""
    secret_name: str | None = omitted_if_empty(None)
    host: str | None = omitted_if_empty(None)

    def sealed_secret(self) -> SealedSecret:
        assert self.envelope is not None
        return SealedSecret(
            id=self.id, space=self.space, stub=self.text, envelope=self.envelope, host=self.host
        )
