"""Reading a run graph, and filtering what it holds."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from vault import limits
from vault.model.base import Model, Request, omitted_if_empty
from vault.model.fields import Id, Metadata, Name, Text
from vault.model.runs import GraphEdge, GraphNode
from vault.model.vocabulary import Severity
from vault.operations.base import Operation
from vault.operations.runs.findings import AnyStatus, GraphNodeType
from vault.operations.runs.graphs import GraphRequest


class PagedRequest(GraphRequest):
    limit: Annotated[int, Field(ge=1, le=limits.REQUEST_ITEMS)] = 100
    cursor: Id | None = None


class NodeFilter(Request):
    type: GraphNodeType | None = None
    label: Text | None = None
    file: Name | None = None
    severity: Severity | None = None
    agent: Name | None = None
    status: AnyStatus | None = None
    id: SkipJsonSchema[Id | None] = None
    metadata: Metadata = {}


class FindRequest(PagedRequest):
    query: Annotated[NodeFilter, Field(description="All that is given must match.")] = NodeFilter()


class LabelSearchRequest(PagedRequest):
    pattern: Annotated[Name, Field(description="A regular expression for labels.")]
    case_insensitive: bool = False


class FoundNode(GraphNode):
    superseded: bool = omitted_if_empty(False)


class FileCoverage(Model):
    covered: bool
    agents: list[str]
    findings_count: int
    focus: list[str] = omitted_if_empty([])
    agent_types: list[str] = omitted_if_empty([])
    analyse_anyway: bool = omitted_if_empty(False)
    """It is covered, but not with the asker's focus, or the graph skips nothing."""


class FoundNodes(Model):
    nodes: list[FoundNode]
    count: int
    """On this page."""
    next_cursor: str | None = omitted_if_empty(None)
    coverage: FileCoverage | None = omitted_if_empty(None)
    """Of the file that the query named, if anyone has analysed it."""


class CheckCoveredRequest(GraphRequest):
    files: Annotated[list[Name], Field(max_length=limits.REQUEST_ITEMS)]
    focus: Name | None = None
    agent: SkipJsonSchema[Name | None] = None


class Covered(Model):
    """Its keys are the files, as the request spelt them."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, FileCoverage]


class NeighborsRequest(PagedRequest):
    node_label: Annotated[Text, Field(description="A label or an id.")]
    depth: Annotated[int, Field(ge=1, le=limits.TRAVERSAL_DEPTH)] = 1
    direction: Literal["both", "outbound", "inbound"] = "both"


class Neighbor(GraphNode):
    depth: int


class Neighbors(Model):
    start: list[GraphNode]
    """Each node with that label. It is empty if there is none."""
    nodes: list[Neighbor]
    edges: list[GraphEdge]
    next_cursor: str | None = omitted_if_empty(None)


class GraphStats(Model):
    graph_id: str
    total_nodes: int
    total_edges: int
    nodes_by_type: dict[str, int]
    edges_by_type: dict[str, int]
    findings_by_severity: dict[str, int]
    findings_by_status: dict[str, int]
    agents_contributed: int
    files_covered: int
    files_skipped: int
    dedup_strategy: str
    max_nodes: int
    max_edges: int


class ScanRequest(GraphRequest):
    dry_run: bool = False
    filter_config: Annotated[
        Text | dict[str, Any] | None, Field(description="A YAML file of patterns to try in a dry run.")
    ] = None


class FilteredNode(Model):
    id: str
    label: str
    """As the filter leaves it."""
    actions: dict[str, str]


class Scanned(Model):
    graph_id: str
    dry_run: bool
    nodes_scanned: int
    nodes_redacted: int
    nodes_restricted: int
    matches: list[FilteredNode]
    warnings: list[str]


FIND = Operation("graph.find", FindRequest, FoundNodes, stepwise=True)
SEARCH = Operation("graph.search", LabelSearchRequest, FoundNodes, stepwise=True)
CHECK_COVERED = Operation("graph.check_covered", CheckCoveredRequest, Covered, stepwise=True)
NEIGHBORS = Operation("graph.neighbors", NeighborsRequest, Neighbors)
STATS = Operation("graph.stats", GraphRequest, GraphStats, stepwise=True)
SCAN = Operation("graph.scan_and_filter", ScanRequest, Scanned, stepwise=True)
