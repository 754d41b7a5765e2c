"""Making a run graph, and what every request about one shares."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from vault import limits
from vault.model.base import Request
from vault.model.fields import AS_LIMIT, Id, Name, Names
from vault.model.graph import DedupStrategy, GraphSettings
from vault.operations.base import Operation


class GraphRequest(Request):
    graph_id: Annotated[Id, Field(max_length=200)]
    ast_risk_id: SkipJsonSchema[Name | None] = None
    ast_risk_ids: SkipJsonSchema[Names] = []
    """Labels from a caller's own compliance scheme. They change nothing."""


class CreateGraphRequest(GraphRequest):
    persist: Annotated[bool, Field(description="Keep the graph when its run ends.")] = False
    dedup_strategy: DedupStrategy = "content-hash"
    max_nodes: Annotated[int, Field(ge=1, le=limits.GRAPH_NODES_AT_MOST), AS_LIMIT] = limits.GRAPH_NODES
    max_edges: Annotated[int, Field(ge=1, le=limits.GRAPH_EDGES_AT_MOST), AS_LIMIT] = limits.GRAPH_EDGES
    skip_known_findings: SkipJsonSchema[bool] = True


class GraphCreated(GraphSettings):
    graph_id: str
    created: bool
    run_id: str
    coordinator: str
    created_at: datetime


CREATE_GRAPH = Operation("graph.create", CreateGraphRequest, GraphCreated)
