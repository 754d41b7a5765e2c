"""A run graph's nodes and edges, as callers are shown them."""

from datetime import datetime
from typing import Any

from vault.model.base import Model, omitted_if_empty
from vault.model.vocabulary import NodeType


class GraphNode(Model):
    id: str
    type: NodeType
    label: str
    classification: str
    metadata: dict[str, Any]
    agents: list[str]
    created_at: datetime
    placeholder: bool = omitted_if_empty(False)


class GraphEdge(Model):
    type: str
    source: str
    target: str
    source_id: str
    target_id: str
    """Labels may repeat; ids don't."""
