"""Adding to a run graph."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Metadata, Name, Share, Text
from vault.model.times import Time
from vault.model.triage import Status
from vault.model.vocabulary import Severity
from vault.operations.base import Operation
from vault.operations.runs.graphs import GraphRequest

_OTHER_SPELLINGS = {"normal": "internal", "sensitive": "restricted"}
# Agents often give these beside the label.
_LIFTED = (
    "file",
    "line",
    "severity",
    "confidence",
    "agent",
    "agent_type",
    "focus",
    "description",
    "reviewed",
)


def _spelling(value: object) -> object:
    if not isinstance(value, str):
        return value
    word = value.strip().lower().replace("-", "_").replace(" ", "_")
    return _OTHER_SPELLINGS.get(word, word)


GraphNodeType = Annotated[
    Literal["entity", "concept", "process", "data", "finding"], BeforeValidator(_spelling)
]
_EdgeTypes = Literal["uses", "implements", "depends_on", "produces", "related_to", "found_in", "supersedes"]
GraphEdgeType = Annotated[_EdgeTypes, BeforeValidator(_spelling)]
EDGE_TYPES: tuple[str, ...] = get_args(_EdgeTypes)
Classification = Annotated[Literal["public", "internal", "restricted"], BeforeValidator(_spelling)]
AnyStatus = Annotated[Status, BeforeValidator(_spelling)]


class NewGraphNode(Request):
    type: GraphNodeType
    label: Text
    classification: Classification | None = None
    metadata: Annotated[
        Metadata,
        Field(description="A finding's file, line, severity (info to critical), confidence (0 to 1), ..."),
    ] = {}
    id: SkipJsonSchema[Id | None] = None
    """The caller's own name for it, which edges in the same request may use."""

    @model_validator(mode="before")
    @classmethod
    def _lift(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("metadata") or {}, dict):
            return data
        beside = {name: data[name] for name in _LIFTED if name in data}
        rest = {name: value for name, value in data.items() if name not in beside}
        return rest | {"metadata": beside | (data.get("metadata") or {})}

    @field_validator("metadata")
    @classmethod
    def _tidy(cls, given: dict[str, Any]) -> dict[str, Any]:
        metadata = {k: v for k, v in given.items() if k not in _LIFTED or v not in (None, "")}
        for name in ("file", "agent", "agent_type"):
            if name in metadata and not (isinstance(metadata[name], str) and metadata[name].strip()):
                raise ValueError(f"{name} must be text")
        if "severity" in metadata:
            try:
                metadata["severity"] = Severity(metadata["severity"]).value
            except ValueError:
                raise ValueError(f"severity must be one of {', '.join(Severity)}") from None
        if "confidence" in metadata:
            metadata["confidence"] = _confidence(metadata["confidence"])
        if "line" in metadata:
            metadata["line"] = _line(metadata["line"])
        return metadata


def _confidence(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= float(value) <= 1:
            return float(value)
    raise ValueError("confidence must be a number from 0 to 1")


def _line(value: Any) -> Any:
    """47, 47.0 and "47" are one line. A range such as "47-52" stays as it is."""
    with suppress(TypeError, ValueError, OverflowError):
        if float(value).is_integer():
            return int(float(value))
    return value


class NewGraphEdge(Request):
    type: GraphEdgeType
    source: Annotated[Text, Field(description="A label or an id.")]
    target: Text
    strength: SkipJsonSchema[Share] = 0.5
    valid_from: SkipJsonSchema[Time | None] = None
    valid_to: SkipJsonSchema[Time | None] = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.valid_from and self.valid_to and self.valid_to < self.valid_from:
            raise ValueError("valid_to must not be before valid_from")
        return self


class AddRequest(GraphRequest):
    nodes: Annotated[list[NewGraphNode], Field(max_length=limits.REQUEST_ITEMS)] = []
    edges: Annotated[list[NewGraphEdge], Field(max_length=limits.REQUEST_ITEMS)] = []
    reviewed: Annotated[
        list[Name],
        Field(max_length=limits.REQUEST_ITEMS, description="Files you analysed, even with no findings."),
    ] = []
    focus: Annotated[Name | None, Field(description="What you look for, such as security.")] = None
    agent_type: Name | None = None
    agent: SkipJsonSchema[Name | None] = None
    """These three stand in where a node's metadata has none."""
    enforce_classification: SkipJsonSchema[bool] = False
    """Refuses a node that gives no classification."""


class AddedNode(Model):
    id: str
    type: str
    label: str
    classification: str
    status: Literal["added", "merged"]


class AddedToGraph(Model):
    graph_id: str
    nodes_added: int
    nodes_merged: int
    edges_added: int
    edges_merged: int
    nodes: list[AddedNode]
    """In the order of the request, with the reviewed files last."""
    placeholders: list[str] = omitted_if_empty([])
    """Ends of edges that had not been added."""
    warnings: list[str]


ADD = Operation("graph.add", AddRequest, AddedToGraph, stepwise=True)
