"""A node's security label: all that decides who may read it. Many share one, so verdicts are reused."""

from typing import NamedTuple

from vault.model.graph import Node
from vault.model.vocabulary import Level, Tier


class Label(NamedTuple):
    space: str
    level: Level
    tier: Tier
    author: str

    @classmethod
    def of(cls, node: Node) -> "Label":
        return cls(node.space, node.read_level, node.tier, node.author)
