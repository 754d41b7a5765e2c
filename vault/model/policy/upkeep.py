"""`temporal_retention`, `gc` and `keeper`."""

from typing import Annotated, Literal

from pydantic import Field

from vault.model.policy.base import Days, OnlyDescribes, PolicySection, Word
from vault.model.vocabulary import Level


class RetentionRules(PolicySection):
    classification: Level
    max_retention_days: Days
    auto_purge: bool = True
    archive_before_purge: bool = False
    archive_format: Annotated[
        Literal["compressed_jsonl"], OnlyDescribes("an exported archive has this one format")
    ] = "compressed_jsonl"
    secure_delete: Annotated[bool, OnlyDescribes("every deletion is secure")] = True
    warn_before_purge_days: Annotated[float, Field(ge=0, le=365)] = 7


class GraphExpiry(PolicySection):
    max_graph_age_days: Days = 180
    max_graph_size_nodes: Annotated[int, Field(ge=1)] = 50_000
    idle_expiry_days: Days = 30


class RetentionAudit(PolicySection):
    log_all_purges: Annotated[bool, OnlyDescribes("every purge is audited")] = True
    log_retention_overrides: Annotated[bool, OnlyDescribes("every override is audited")] = True
    retention_override_requires: Annotated[
        Word, OnlyDescribes("only the reviewer may lengthen retention")
    ] = "pipeline_owner"


class TemporalRetention(PolicySection):
    enabled: bool = True
    enforce_mandatory_expiry: bool = True
    purge_stores: bool = False
    policies: list[RetentionRules] = [
        RetentionRules(classification=Level.PUBLIC, max_retention_days=365, archive_before_purge=True),
        RetentionRules(classification=Level.NORMAL, max_retention_days=90),
        RetentionRules(classification=Level.SENSITIVE, max_retention_days=30, warn_before_purge_days=3),
        RetentionRules(classification=Level.SECRET, max_retention_days=30, warn_before_purge_days=3),
    ]
    graph_level_expiry: GraphExpiry = GraphExpiry()
    audit: RetentionAudit = RetentionAudit()


class KeeperRules(PolicySection):
    lock_after_idle_minutes: Annotated[float, Field(ge=0, le=525_600)] = 0


class GarbageCollection(PolicySection):
    interval_minutes: Annotated[float, Field(gt=0, le=525_600)] = 60
    stale_after_days: Days = 30
    decay_half_life_days: Days = 60
    deduplicate: bool = True
    duplicate_similarity: Annotated[float, Field(ge=0.8, le=1)] = 0.95
    consolidate: bool = True
    consolidate_after_days: Annotated[float, Field(ge=0, le=36_500)] = 7
    consolidate_min_episodes: Annotated[int, Field(ge=2, le=20)] = 3
    consolidate_similarity: Annotated[float, Field(ge=0.2, le=1)] = 0.5
    compact_after_share: Annotated[float, Field(gt=0, le=1)] = 0.2
    max_size_mb: Annotated[float, Field(gt=0)] = 500
