"""`export_policy`, `graph_isolation` and `knowledge_fusion`."""

from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field

from vault.model.fields import Share
from vault.model.policy.base import OnlyDescribes, PolicySection, Word

GraphFormat = Literal["json", "graphml", "dot", "cytoscape", "d3-force"]
ExportFormat = Literal[GraphFormat, "jsonl", "markdown"]
IsolationMode = Literal["strict", "shared", "inherited"]
Permission = Literal["allow", "deny"]

_ALL_FORMATS: list[ExportFormat] = list(get_args(ExportFormat))


class ExportRules(PolicySection):
    allowed_formats: list[ExportFormat] = _ALL_FORMATS
    require_approval: bool = False


class PublicExport(ExportRules):
    auto_redact_restricted: bool = True


class InternalExport(ExportRules):
    strip_agent_ids: bool = False


class RestrictedExport(ExportRules):
    require_approval: bool = True
    approval_roles: Annotated[list[Word], OnlyDescribes("only the reviewer approves")] = [
        "coordinator",
        "pipeline_owner",
    ]
    audit_export: Annotated[bool, OnlyDescribes("every export is audited")] = True


class ExportPolicy(PolicySection):
    public_data: PublicExport = PublicExport()
    internal_data: InternalExport = InternalExport()
    restricted_data: RestrictedExport = RestrictedExport()
    blocked_destinations: list[Annotated[str, Field(min_length=1)]] = []


class StrictMode(PolicySection):
    graph_id_includes_run_id: bool = True
    cross_run_read: Permission = "deny"
    cross_run_write: Permission = "deny"
    storage_path_isolation: Annotated[bool, OnlyDescribes("every graph is inside the encrypted vault")] = True
    cleanup_on_pipeline_end: bool = True


class InheritedMode(PolicySection):
    allow_read_from_parent: bool = True
    allow_write_to_parent: bool = False
    parent_run_id: Word | None = None
    inherit_classification_labels: Annotated[bool, OnlyDescribes("a node always keeps its level")] = True
    inherit_restricted_nodes: bool = False


class Enforcement(PolicySection):
    reject_cross_run_queries: bool = True
    audit_cross_run_attempts: bool = True
    on_violation: Annotated[Literal["deny_and_log"], OnlyDescribes("the two keys beside it decide")] = (
        "deny_and_log"
    )


class GraphIsolation(PolicySection):
    policy: IsolationMode = "strict"
    enforce_run_boundary: bool = True
    strict_mode: StrictMode = StrictMode()
    inherited_mode: InheritedMode = InheritedMode()
    enforcement: Enforcement = Enforcement()


class ContentHash(PolicySection):
    algorithm: Annotated[Literal["sha256"], OnlyDescribes("ids are always keyed SHA-256")] = "sha256"
    fields: Annotated[
        list[Annotated[str, Field(pattern=r"^(type|label|metadata\..+)$")]], Field(min_length=1)
    ] = ["type", "label", "metadata.file", "metadata.line"]
    collision_action: Literal["merge_metadata", "keep_first"] = "merge_metadata"


class SemanticSimilarity(PolicySection):
    model: Annotated[Word, OnlyDescribes("the vault's own embedding model is used in its place")] = "default"
    threshold: Share = 0.92
    merge_policy: Literal["keep_highest_confidence", "keep_first"] = "keep_highest_confidence"


class LabelMatch(PolicySection):
    normalization: list[Literal["lowercase", "strip_whitespace", "remove_punctuation"]] = [
        "lowercase",
        "strip_whitespace",
        "remove_punctuation",
    ]
    match_threshold: Share = 0.85


class DedupStrategies(PolicySection):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), serialize_by_alias=True)

    content_hash: ContentHash = ContentHash()
    semantic_similarity: SemanticSimilarity = SemanticSimilarity()
    label_match: LabelMatch = LabelMatch()


_ONE_WAY = OnlyDescribes("replicas agree only because there is one way to merge")


class MergeRules(PolicySection):
    metadata_conflict: Annotated[Literal["last_write_wins"], _ONE_WAY] = "last_write_wins"
    severity_conflict: Annotated[Literal["highest_severity_wins"], _ONE_WAY] = "highest_severity_wins"
    edge_duplicates: Annotated[Literal["union"], _ONE_WAY] = "union"
    provenance_tracking: Annotated[bool, OnlyDescribes("provenance is always kept")] = True
    max_merge_candidates: Annotated[int, Field(ge=1, le=10_000)] = 50


class AgentWeight(PolicySection):
    agent_type: Word
    weight: Share


class KnowledgeFusion(PolicySection):
    dedup_strategies: DedupStrategies = DedupStrategies()
    merge_rules: MergeRules = MergeRules()
    agent_priority: list[AgentWeight] = []
    cost_per_file: Annotated[float, Field(ge=0)] | None = None
    """In dollars. Without it, a synthesis claims no saving in money."""
