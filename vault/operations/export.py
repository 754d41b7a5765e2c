"""A run graph's one report, and exports of a run graph or a store."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from vault.model.approvals import SecretContent
from vault.model.base import Model, Request, omitted_if_empty, omitted_if_none
from vault.model.fields import Id, Name, Names
from vault.model.policy.run_graphs import ExportFormat
from vault.model.vocabulary import NodeType, Severity
from vault.operations.base import Operation, Scoped
from vault.operations.runs.graphs import GraphRequest

Algorithm = Literal["force-directed", "hierarchical", "radial"]
ClusterKey = Literal["node_type", "agent", "directory", "severity"]

_FORMAT_NAMES = {
    "d3": "d3-force",
    "d3_force": "d3-force",
    "md": "markdown",
    "server-memory": "jsonl",
    "server_memory": "jsonl",
    "mcp-knowledge-graph": "aim",
}


def _spelled(**aliases: str) -> BeforeValidator:
    def read(value: object) -> object:
        word = str(value).strip().lower()
        return aliases.get(word, word)

    return BeforeValidator(read)


class SynthesizeRequest(GraphRequest):
    output_format: Annotated[
        Literal["structured", "markdown", "graphml"], _spelled(json="structured", md="markdown")
    ] = "structured"


class ReportStats(Model):
    total_nodes: int
    total_edges: int
    entities: int
    findings: int
    concepts: int
    agents_contributed: int


class SeverityGroup(Model):
    severity: str
    count: int
    items: list[str]


class WorkPrevented(Model):
    files_skipped: int
    estimated_savings: str | None = omitted_if_none()


class Synthesis(Model):
    graph_stats: ReportStats
    findings_summary: list[SeverityGroup] | None = omitted_if_none()
    still_reported: list[str] = omitted_if_empty([])
    """Findings that are marked fixed, but have been reported again since."""
    duplicate_work_prevented: WorkPrevented
    architecture_insights: list[str] | None = omitted_if_none()
    output_format: str | None = omitted_if_none()
    content: str | None = omitted_if_none()
    """The Markdown or GraphML document, which stands in for the two lists."""


class ExportFilters(Request):
    node_types: list[NodeType] = []
    min_severity: Severity | None = None
    agents: Names = []
    include_inferred: bool = True


class ExportLayout(Request):
    algorithm: Annotated[Algorithm, _spelled(force_directed="force-directed")] | None = None
    cluster_by: Annotated[ClusterKey, _spelled(type="node_type")] | None = None
    collapse_threshold: (
        Annotated[int, Field(ge=1, description="A larger cluster becomes one node.")] | None
    ) = None


class ExportOptions(Request):
    format: Annotated[Literal[ExportFormat, "sarif", "aim"], _spelled(**_FORMAT_NAMES)] = "json"
    filters: ExportFilters = ExportFilters()
    layout: ExportLayout = ExportLayout()
    output_path: Annotated[Name | None, Field(description="By default, outside the repository.")] = None
    overwrite: bool = False
    include_restricted: Annotated[bool, Field(description="A person must approve.")] = False
    approval_token: Annotated[Id | None, Field(description="The approved request's id.")] = None
    reason: SkipJsonSchema[Name | None] = None
    wait_seconds: SkipJsonSchema[Annotated[float, Field(ge=0, le=3600)]] = 0
    audit_export: SkipJsonSchema[bool] = True
    """Every export is audited, whatever this says."""
    dry_run: SkipJsonSchema[bool] = False
    inline: SkipJsonSchema[bool] = False
    """The document comes back in the reply, and no file is written."""
    opened: SkipJsonSchema[dict[str, SecretContent]] = {}
    """By id, the secrets that the reviewer's process opened for this export."""


class ExportGraphRequest(ExportOptions, GraphRequest):
    pass


class ExportStoreRequest(ExportOptions, Scoped):
    all_projects: bool = False


class Exported(Model):
    output_path: str
    format: str
    node_count: int
    edge_count: int
    withheld: int
    """Nodes that were left out, or replaced by placeholders, because of their level."""
    sealed: list[str] = omitted_if_empty([])
    """Secrets of which only the stub was written."""
    dry_run: bool = omitted_if_empty(False)
    content: str | None = omitted_if_none()


SYNTHESIZE = Operation("graph.synthesize", SynthesizeRequest, Synthesis, stepwise=True)
EXPORT_GRAPH = Operation("graph.export", ExportGraphRequest, Exported, stepwise=True)
EXPORT_STORE = Operation("store.export", ExportStoreRequest, Exported, stepwise=True)
