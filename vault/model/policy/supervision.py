"""`supervisor` and `agents`."""

from typing import Annotated, Literal

from pydantic import Field

from vault.model.policy.base import Days, PolicySection, Word
from vault.model.vocabulary import Level, Tier

Effect = Literal["allow", "deny", "ask"]


class SupervisorRule(PolicySection):
    """The first rule that matches decides. `agent` and `space` are shell patterns."""

    agent: Word = "*"
    level: Level | None = None
    space: Word = "*"
    action: Effect
    reason: Word | None = None


class Supervision(PolicySection):
    rules: Annotated[list[SupervisorRule], Field(max_length=500)] = []
    max_open_requests: Annotated[int, Field(ge=1, le=1000)] = 5
    denial_cooldown_seconds: Annotated[float, Field(ge=0, le=86_400)] = 60
    request_timeout_minutes: Annotated[float, Field(gt=0, le=10_080)] = 30


class AgentRules(PolicySection):
    allowed_tiers: list[Tier] = list(Tier)
    pii_redaction: bool = False
    max_retention_days: Days | None = None
