"""What the briefing and tidy both look at: the caller's current memories, held against live git."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.scope import own_stores
from vault.features.learning import current
from vault.features.memory.durability import CURRENT_SUFFIX, WHAT, is_history, transient
from vault.indexes.catalog import Keys
from vault.model.graph import Node
from vault.operations.briefing import AgainstGit, Fact
from vault.text.cues.git_claims import contradiction
from vault.text.passage import beginning

LONGEST_TEXT = 600


class CurrentMemories:
    """The memories that the caller may read now. Those that go into a reply must still be admitted."""

    def __init__(self, call: Call, request: AgainstGit) -> None:
        self.call = call
        self.spaces = {space.id: space for space in own_stores(call, request)}
        self.allowed = current(call, self.spaces)
        self._git = request.git
        self._refs = {name.lower(): sha for name, sha in request.git.refs.items()} if request.git else {}

    def nodes(self, keys: Iterable[int]) -> list[Node]:
        return self.call.gate.visible(self.call.graph.nodes.by_keys(map(int, keys)))

    def among_allowed(self, keys: Iterable[int]) -> Keys:
        found = np.fromiter(keys, np.int64)
        found = found[found < len(self.allowed)]
        return found[self.allowed[found]]

    def with_trait(self, trait: str) -> Keys:
        keywords = self.call.indexes.keywords
        return np.unique(keywords.having(trait, self.allowed, personal=not self.call.gate.redacts))

    def by_importance(self, keys: Keys) -> Keys:
        """The most important first, then the newest."""
        catalog = self.call.indexes.catalog
        return keys[np.lexsort((-keys, -catalog.at[keys], -catalog.importance[keys]))]

    def current_entities(self) -> list[Node]:
        """The `*_Current` entities, the project's before the global store's."""
        named = self.call.graph.stores.keys_named_like(f"*{CURRENT_SUFFIX}")
        entities = self.nodes(self.among_allowed(named))
        distinct = {(entity.space, entity.text.casefold()): entity for entity in entities}
        return sorted(distinct.values(), key=lambda e: (self.spaces[e.space].project is None, e.key))

    def facts_about(self, entity: Node) -> Keys:
        nodes = self.call.graph.nodes
        return self.among_allowed(nodes.keys_with("about", entity.text, [entity.space]))

    def place(self, node: Node) -> dict[str, Any]:
        return {"location": self.spaces[node.space].location, "context": self.spaces[node.space].name}

    def contradicted(self, node: Node) -> str | None:
        """What git says against a memory of this project. Another store's `main` may be another one."""
        is_ours = self.spaces[node.space].project in self.call.caller.project_ids
        if self._git is None or not is_ours or is_history(node):
            return None
        return contradiction(node.text, self._git, self._refs)

    def fact(self, node: Admitted, longest: int = LONGEST_TEXT, **fields: Any) -> Fact:
        reason = transient(self.call, node)
        text = beginning(node.text, len(node.text.encode()[:longest].decode(errors="ignore")))
        usual = {
            **self.place(node),
            "about": node.about[:3],
            "sealed": node.sealed,
            "shortened": text != node.text,
            "transient": reason and WHAT[reason],
            "contradicted": self.contradicted(node),
            **self.call.marks.of(node)._asdict(),
        }
        return Fact(id=node.id, text=text, **usual | fields)
