"""What the `aim` and `server-memory` tool sets do. Arguments keep the names that those servers gave them."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, model_validator

from vault import limits
from vault.model.base import Model, Request
from vault.model.fields import NameOrBlank, TextOrBlank
from vault.model.peers import UNTYPED, PeerEntity, PeerGraph, PeerModel, PeerRelation
from vault.operations.base import Nothing, Operation, Scoped

NO_PROJECT = "No project detected - cannot use project location"
"""Prompts written for `mcp-knowledge-graph` match on this."""

ItemT = TypeVar("ItemT")
Many = Annotated[list[ItemT], Field(max_length=limits.REQUEST_ITEMS)]
Observations = Annotated[Many[TextOrBlank], Field(description="One fact each.")]
EntityName = Annotated[NameOrBlank, Field(alias="entityName")]


class _Item(Request):
    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _a_sentence_is_one_fact(cls, data: Any) -> Any:
        """Text in place of a list would otherwise be split at its commas."""
        for name in ("observations", "contents") if isinstance(data, dict) else ():
            if isinstance(data.get(name), str) and not data[name].lstrip().startswith('["'):
                data = data | {name: [data[name]]}
        return data


class NewEntity(_Item):
    name: Annotated[NameOrBlank, Field(description="Unique in its store; letter case counts.")]
    entity_type: Annotated[NameOrBlank, Field(alias="entityType", description="Such as service or person.")]
    observations: Observations

    @model_validator(mode="before")
    @classmethod
    def _only_a_name_is_needed(cls, data: Any) -> Any:
        return {"entityType": UNTYPED, "observations": []} | data if isinstance(data, dict) else data


class Relation(_Item):
    source: Annotated[NameOrBlank, Field(alias="from", description="An entity's name.")]
    target: Annotated[NameOrBlank, Field(alias="to", description="An entity's name.")]
    relation_type: Annotated[NameOrBlank, Field(alias="relationType", description="A verb: depends_on.")]


class Addition(_Item):
    name: EntityName
    contents: Observations


class Deletion(_Item):
    name: EntityName
    observations: Annotated[Many[TextOrBlank], Field(description="Each exactly as it is stored.")]


class CreateRequest(Scoped):
    entities: Many[NewEntity]


class RelationsRequest(Scoped):
    relations: Many[Relation]


class ObserveRequest(Scoped):
    observations: Many[Addition]


class DeleteEntitiesRequest(Scoped):
    names: Annotated[Many[NameOrBlank], Field(alias="entityNames")]


class DeleteObservationsRequest(Scoped):
    deletions: Many[Deletion]


class ReadRequest(Scoped):
    format: Annotated[Literal["json", "pretty"], Field(description="pretty is an indented list.")] = "json"


class SearchRequest(ReadRequest):
    query: Annotated[TextOrBlank, Field(description="One word or an exact phrase, not a question.")]


class OpenRequest(ReadRequest):
    names: Many[NameOrBlank]


class Written(Model):
    warnings: list[str] = []


class Created(Written):
    entities: list[PeerEntity]


class Related(Written):
    relations: list[PeerRelation]


class Added(PeerModel):
    name: str = Field(validation_alias="entityName", serialization_alias="entityName")
    added: list[str] = Field(validation_alias="addedObservations", serialization_alias="addedObservations")


class Observed(Written):
    results: list[Added]


class GraphReply(Model):
    graph: PeerGraph
    context: str
    format: Literal["json", "pretty"]


class Stores(Model):
    project_databases: list[str]
    global_databases: list[str]
    in_project: bool


CREATE = Operation("entities.create", CreateRequest, Created, stepwise=True)
RELATE = Operation("entities.relate", RelationsRequest, Related, stepwise=True)
OBSERVE = Operation("entities.observe", ObserveRequest, Observed, stepwise=True)
DELETE = Operation("entities.delete", DeleteEntitiesRequest, Written)
UNOBSERVE = Operation("entities.unobserve", DeleteObservationsRequest, Written)
UNRELATE = Operation("entities.unrelate", RelationsRequest, Written)
READ = Operation("entities.read", ReadRequest, GraphReply, only_reads=True, in_feed="recall")
STORES = Operation("entities.stores", Nothing, Stores, only_reads=True)
# These give every relation that touches a result,
SEARCH = Operation("entities.search", SearchRequest, GraphReply, only_reads=True, in_feed="recall")
OPEN = Operation("entities.open", OpenRequest, GraphReply, only_reads=True, in_feed="recall")
# and these only the relations among the results.
SEARCH_WITHIN = Operation(
    "entities.search_within", SearchRequest, GraphReply, only_reads=True, in_feed="recall"
)
OPEN_WITHIN = Operation("entities.open_within", OpenRequest, GraphReply, only_reads=True, in_feed="recall")
