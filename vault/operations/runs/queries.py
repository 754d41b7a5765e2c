"""Structured questions about a run graph, as it is or as it was."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from vault import limits
from vault.model.base import Model, Request, omitted_if_none
from vault.model.fields import Metadata, Name, Names
from vault.model.runs import GraphEdge, GraphNode
from vault.model.times import DayOrTime
from vault.model.vocabulary import NodeType
from vault.operations.base import Operation
from vault.operations.runs.graphs import GraphRequest

_WHERE = (
    'Field to value or operators, e.g. {"node_type": "finding", "metadata.severity": {"$in": ["high"]}, '
    '"path": {"$traverses": "found_in -> depends_on", "depth": 3}}. '
    "Also $ne $gt $gte $lt $lte $nin $exists $contains $regex $and $or $not."
)
_Limit = Annotated[int, Field(ge=1, le=limits.REQUEST_ITEMS)]
_Offset = Annotated[int, Field(ge=0)]


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class Query(Request):
    select: Annotated[Names, Field(description="Of node, edges, metadata, metadata.KEY. Default: all.")] = []
    where: Annotated[Metadata, Field(description=_WHERE)] = {}
    order_by: Annotated[Name | None, Field(description="Fields, as in `metadata.severity desc, label`.")] = (
        None
    )
    limit: _Limit = 100
    offset: _Offset = 0


class TemporalFilter(Request):
    type: NodeType | None = None
    label_pattern: Annotated[Name | None, Field(description="A regular expression.")] = None


class Temporal(Request):
    mode: Annotated[Literal["snapshot", "diff", "timeline"], BeforeValidator(_lower)]
    at: Annotated[DayOrTime | None, Field(description="For snapshot: ISO 8601. Default: now.")] = None
    start: Annotated[DayOrTime | None, Field(alias="from", description="For diff and timeline.")] = None
    to: DayOrTime | None = None
    node_filter: TemporalFilter = Field(default_factory=TemporalFilter)
    limit: _Limit = 500
    offset: _Offset = 0

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        if self.mode == "snapshot" and (self.start or self.to):
            raise ValueError("from and to are for diff and timeline; a snapshot takes at")
        if self.mode != "snapshot" and self.at:
            raise ValueError("at is for snapshot; diff and timeline take from and to")
        return self


class StructuredQueryRequest(GraphRequest):
    query: Query | None = None
    temporal: Annotated[Temporal | None, Field(description="Reads the graph's history.")] = None

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.query is None and self.temporal is None:
            raise ValueError("query: is required, unless temporal is given")
        if self.query and self.temporal and self.temporal.mode != "snapshot":
            raise ValueError("query: goes only with a snapshot; use temporal.node_filter")
        return self


class ResultNode(Model):
    id: str
    type: NodeType
    label: str
    classification: str


class QueryResult(Model):
    node: ResultNode | None = omitted_if_none()
    edges: list[GraphEdge] | None = omitted_if_none()
    metadata: dict[str, Any] | None = omitted_if_none()


class ChangedNode(GraphNode):
    changes: dict[str, dict[str, Any]] | None = omitted_if_none()
    """For each field that differs, its `from` and `to`."""
    superseded_by: list[str] | None = omitted_if_none()


class TimelineEvent(Model):
    at: datetime
    event: Literal["added", "modified", "superseded", "linked", "unlinked"]
    agent: str
    node: ChangedNode
    edge: GraphEdge | None = omitted_if_none()


class QueryAnswer(Model):
    """Holds the fields of one kind of question: a query, a snapshot, a diff or a timeline."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    mode: str | None = omitted_if_none()
    at: datetime | None = omitted_if_none()
    start: Annotated[datetime | None, Field(alias="from")] = omitted_if_none()
    to: datetime | None = omitted_if_none()
    results: list[QueryResult] | None = omitted_if_none()
    nodes: list[ChangedNode] | None = omitted_if_none()
    edges: list[GraphEdge] | None = omitted_if_none()
    added: list[ChangedNode] | None = omitted_if_none()
    modified: list[ChangedNode] | None = omitted_if_none()
    superseded: list[ChangedNode] | None = omitted_if_none()
    edges_added: list[GraphEdge] | None = omitted_if_none()
    edges_removed: list[GraphEdge] | None = omitted_if_none()
    events: list[TimelineEvent] | None = omitted_if_none()
    total: int
    """Before the cut to `limit`."""
    traversal_depth_reached: int | None = omitted_if_none()
    next_offset: int | None = omitted_if_none()


STRUCTURED_QUERY = Operation("graph.select", StructuredQueryRequest, QueryAnswer, stepwise=True)
