"""`data_classification` and `pii_secret_filter`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from vault.model.policy.base import Days, OnlyDescribes, Pattern, PolicySection, Word
from vault.model.policy.categories import CATEGORIES
from vault.model.vocabulary import Level, NodeType, Severity

Access = Literal["all_agents", "pipeline_agents_only", "originating_agent_and_coordinator"]
FilterAction = Literal["redact", "hash_and_classify_restricted", "reject"]
FilterStage = Literal["persist", "export", "synthesize"]

_one_or_many = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class LevelRules(PolicySection):
    name: Level
    description: Annotated[str, OnlyDescribes("it is a note for people")] = ""
    access: Access = "pipeline_agents_only"
    export_allowed: bool = True
    export_requires_approval: bool = False
    retention_days: Days
    redact_in_synthesis: bool = False
    audit_all_access: bool = False


def _guarded(level: Level) -> LevelRules:
    return LevelRules(
        name=level,
        access="originating_agent_and_coordinator",
        export_allowed=False,
        export_requires_approval=True,
        retention_days=30,
        redact_in_synthesis=True,
        audit_all_access=True,
    )


class RuleConditions(PolicySection):
    """When a classification rule applies. Every condition that is given must hold."""

    metadata_contains: Annotated[list[Word], _one_or_many] = []
    severity: Annotated[list[Severity], _one_or_many] = []
    type: Annotated[list[NodeType], _one_or_many] = []


class ClassificationRule(PolicySection):
    match: RuleConditions
    auto_classify: Level

    @model_validator(mode="after")
    def _not_secret(self) -> Self:
        if self.auto_classify is Level.SECRET:
            raise ValueError(
                "a rule can't tell what to mask; to seal, add to pii_secret_filter.secret_patterns"
            )
        return self


class Category(PolicySection):
    name: Word
    pattern: Pattern
    tags: list[Word] = []


def _rules() -> list[ClassificationRule]:
    credentials = ["password", "secret", "token", "api_key", "credential"]
    personal = ["ssn", "social_security", "credit_card", "pii"]
    serious = RuleConditions(severity=[Severity.CRITICAL, Severity.HIGH], type=[NodeType.FINDING])
    return [
        ClassificationRule(
            match=RuleConditions(metadata_contains=credentials), auto_classify=Level.SENSITIVE
        ),
        ClassificationRule(match=RuleConditions(metadata_contains=personal), auto_classify=Level.SENSITIVE),
        ClassificationRule(match=serious, auto_classify=Level.NORMAL),
        ClassificationRule(match=RuleConditions(type=[NodeType.CONCEPT]), auto_classify=Level.PUBLIC),
    ]


class DataClassification(PolicySection):
    ast09_compliance: Annotated[bool, OnlyDescribes("it is a label; the audit log is always on")] = True
    enforce_on_add: bool = True
    default_classification: Level | None = Level.NORMAL
    levels: list[LevelRules] = [
        LevelRules(name=Level.PUBLIC, access="all_agents", retention_days=365),
        LevelRules(name=Level.NORMAL, retention_days=90),
        _guarded(Level.SENSITIVE),
        _guarded(Level.SECRET),
    ]
    classification_rules: list[ClassificationRule] = _rules()
    categories: Annotated[list[Category], Field(max_length=200)] = [
        Category(name=name, pattern=rf"(?i)\b(?:{words})\b", tags=[name])
        for name, words in CATEGORIES.items()
    ]

    @model_validator(mode="after")
    def _default_needs_no_title(self) -> Self:
        if self.default_classification is Level.SECRET:
            raise ValueError("default_classification can't be secret, since a secret needs a title")
        return self


class FilterPattern(PolicySection):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
    pattern: Pattern | None = None
    """Without it, the entry sets the action of the built-in rule of that name."""
    action: FilterAction = "redact"


class RedactionConfig(PolicySection):
    replacement: Word = "[REDACTED:{pattern_name}]"
    preserve_metadata: bool = True
    log_redactions: bool = True


class PiiSecretFilter(PolicySection):
    enabled: bool = True
    apply_on: list[FilterStage] = ["persist", "export", "synthesize"]
    secret_patterns: Annotated[list[FilterPattern], Field(max_length=200)] = []
    pii_patterns: Annotated[list[FilterPattern], Field(max_length=200)] = []
    redaction_config: RedactionConfig = RedactionConfig()
