"""What the indexes are built from: the nodes that can be searched, as they may be searched."""

from dataclasses import dataclass

from vault.governance.governance import Governance
from vault.graph.graph import Graph
from vault.indexes.catalog import Catalog
from vault.indexes.searchable import is_worth_a_vector, searchable_text
from vault.model.graph import Node
from vault.model.vocabulary import Level
from vault.storage.database import Database

_EMBEDDED_OF_A_PART = 1000


@dataclass(frozen=True)
class Corpus:
    db: Database
    graph: Graph
    catalog: Catalog
    governance: Governance

    def is_searchable(self, node: Node | None) -> bool:
        return node is not None and node.recallable and self.graph.spaces[node.space].kind != "run"

    def impersonal(self, node: Node) -> Node:
        """The node without personal data. Some agents are not shown it, and must not find it by search."""
        is_personal = node.read_level is Level.SENSITIVE
        return self.governance.classifier.without_personal_data(node) if is_personal else node

    def text_to_embed(self, node: Node | None) -> str | None:
        if not (node and self.is_searchable(node) and is_worth_a_vector(node)):
            return None
        return searchable_text(self.impersonal(node))[: _EMBEDDED_OF_A_PART if node.turns else None]
