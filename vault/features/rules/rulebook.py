"""The rules of some stores, as far as the caller may read them."""

from collections.abc import Collection

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.rules.globs import matches
from vault.limits import BYTES_PER_TOKEN
from vault.model.graph import Node
from vault.model.vocabulary import State
from vault.operations.rules import Rule

SHARE = 0.9
"""How much of a briefing's budget its rules may take."""


class Rulebook:
    """Of the global store and a project: by default, the caller's. Use it inside a transaction."""

    def __init__(self, call: Call, project_ids: Collection[str] | None = None) -> None:
        self._call = call
        owners = {None, *(call.caller.project_ids if project_ids is None else project_ids)}
        stores = [s.id for s in call.gate.spaces() if s.kind == "store" and s.project in owners]
        self.keys = call.graph.nodes.keys_with("rule", "yes", stores)
        """Of every rule, those that have ended or are withheld included."""
        standing = [
            node
            for node in call.graph.nodes.by_keys(self.keys)
            if node.superseded_at is None
            and node.state(call.now) is not State.ARCHIVED
            and call.gate.may_read(node)
        ]
        # Confirmed ones lead, so that no agent can push one out of the briefing by adding its own.
        standing.sort(key=lambda node: (not node.confirmed, bool(node.paths), -node.importance, node.key))
        self.waiting = [node for node in standing if is_waiting(call, node)]
        self.in_force = [node for node in standing if not is_waiting(call, node)]

    def size_of(self, node: Node) -> int:
        return self._call.gate.size_of([node], lambda shown: rule_view(self._call, *shown)) + 1

    def tokens_for_all(self) -> int:
        return int(sum(map(self.size_of, self.in_force)) / SHARE / BYTES_PER_TOKEN) + 1

    def fitting(self, budget_tokens: int, most_bytes: float = float("inf")) -> list[Node]:
        """Those that a briefing has room for. One that is too long keeps no shorter one out."""
        room, chosen = min(SHARE * budget_tokens * BYTES_PER_TOKEN, most_bytes), []
        for node in self.in_force:
            if (size := self.size_of(node)) <= room:
                room -= size
                chosen.append(node)
        return chosen

    def for_file(self, path: str) -> list[Node]:
        """The rules whose globs match a path, which is relative to the project's root and has `/`."""
        return [node for node in self.in_force if matches(node.paths, path)]

    def admitted(self, nodes: list[Node]) -> list[Rule]:
        return [rule_view(self._call, node) for node in self._call.gate.admit(nodes, as_use=False)]


def is_waiting(call: Call, node: Node) -> bool:
    """A global rule reaches every project, so it is in force only once a person has confirmed it."""
    return node.is_rule and not node.confirmed and call.graph.spaces[node.space].project is None


def rule_view(call: Call, node: Admitted) -> Rule:
    return Rule(
        id=node.id,
        text=node.text,
        location=call.graph.spaces[node.space].location,
        paths=node.paths,
        sealed=node.sealed,
        expires_at=node.expires_at,
        **call.marks.of(node)._asdict(),
    )
