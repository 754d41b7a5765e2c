"""`retrieval`."""

from typing import Annotated

from pydantic import Field

from vault.model.embedding_model import DEFAULT_MODEL, ModelChoice
from vault.model.fields import Share
from vault.model.policy.base import PolicySection

_Weight = Annotated[float, Field(ge=0, le=10)]


class ModeWeights(PolicySection):
    keyword: _Weight = 1
    semantic: _Weight = 1
    graph: _Weight = 1
    pattern: _Weight = 1
    community: _Weight = 1


class Retrieval(PolicySection):
    model: ModelChoice = DEFAULT_MODEL
    weights: ModeWeights = ModeWeights()
    agreement_boost: Share = 0.05
    graph_hops: Annotated[int, Field(ge=0, le=4)] = 2
    min_relevance: Share = 0.135
