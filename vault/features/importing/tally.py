"""What one batch of an import has done."""

from vault.access.call import Call
from vault.features.importing.journal import Step
from vault.model.graph import Edge, Node, Space
from vault.operations.importing import ImportReply, ImportRequest


class Tally:
    def __init__(self, call: Call, request: ImportRequest, reply: ImportReply) -> None:
        self._call = call
        self._is_dry = request.dry_run
        self._reply = reply
        self.steps: list[Step] = []

    def stored(self, made: Node | Edge, is_new: bool) -> None:
        """Notes what an undo must take back."""
        if is_new:
            self.steps.append(Step("added" if isinstance(made, Node) else "linked", made.id))

    def count(self, key: str, is_new: bool, *, sealed: bool = False) -> None:
        """Counts one imported thing. `key` must be the same whenever that thing is imported."""
        self._reply.imported += is_new
        self._reply.duplicates += not is_new
        self._reply.sealed += is_new and sealed
        if is_new and self._is_dry:
            self._reply.would_add.append((key, "sealed" if sealed else "plain"))

    def note_names(self, node: Node) -> None:
        """The entities that a new fact brought with it are known to later batches too."""
        if self._is_dry:
            graph = self._call.graph
            ends = graph.nodes.by_keys(edge.target_key for edge in graph.edges.touching([node.key]))
            self._reply.would_add += [(end.id, "uncounted") for end in ends if not end.placeholder]

    def leave_out(self, reason: str) -> None:
        self._reply.left_out[reason] = self._reply.left_out.get(reason, 0) + 1

    def imported_as(self, key: str, space: Space) -> Node | None:
        """The newest node with this import key that the caller may read."""
        return max(self.copies(key, space), key=lambda n: (n.superseded_by is None, n.key), default=None)

    def copies(self, key: str, space: Space) -> list[Node]:
        nodes = self._call.graph.nodes
        known = nodes.by_keys(nodes.keys_with("import", key, self._call.graph.one_store(space)))
        return list(filter(self._call.gate.may_read, known))
