"""The shapes of `@modelcontextprotocol/server-memory` and `mcp-knowledge-graph`, dumped under their names."""

from pydantic import ConfigDict, Field

from vault.model.base import Model

UNTYPED = "entity"
"""The type shown for an entity that was never given one."""


class PeerModel(Model):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)


class PeerEntity(PeerModel):
    name: str
    entity_type: str = Field(validation_alias="entityType", serialization_alias="entityType")
    observations: list[str]


class PeerRelation(PeerModel):
    source: str = Field(validation_alias="from", serialization_alias="from")
    target: str = Field(validation_alias="to", serialization_alias="to")
    relation_type: str = Field(validation_alias="relationType", serialization_alias="relationType")


class PeerGraph(PeerModel):
    entities: list[PeerEntity]
    relations: list[PeerRelation]
