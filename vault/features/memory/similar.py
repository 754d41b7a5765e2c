"""Tells the writer which older memories a new one may replace."""

from vault.access.call import Call
from vault.features.learning import current
from vault.features.memory.successors import predecessors
from vault.indexes.semantic.model_vectors import Ahead
from vault.model.graph import Content, Node
from vault.operations.memory import Similar, Stored
from vault.text.passage import passage

MOST_ITEMS = 10
_MOST_SIMILAR = 3
_MOST_BYTES = 200


def embed_ahead(call: Call, contents: list[Content]) -> Ahead:
    """Lets the model work for `add_similar` while the memories are written."""
    return call.indexes.semantic.embed_ahead(contents) if len(contents) <= MOST_ITEMS else {}


def add_similar(call: Call, written: list[tuple[Node, Stored]], ahead: Ahead) -> None:
    """Fills in the receipts of the new memories. Call it after their commit, outside any transaction."""
    new = [(node, receipt) for node, receipt in written if receipt.status == "stored"]
    if not new or len(written) > MOST_ITEMS:
        return
    for node, _ in new:
        call.indexes.semantic.embed_now(node, ahead)
    with call.db.reading():
        call.refresh()
        for node, receipt in new:
            # Only a memory of the same store can be superseded.
            among = current(call, call.graph.one_store(call.graph.spaces[node.space]))
            among[[other.key for other, _ in written]] = False
            keys = [pair.older.key for pair in predecessors(call, node, among)[:_MOST_SIMILAR]]
            receipt.similar = [
                Similar(id=older.id, text=passage(older.text, _MOST_BYTES), at=older.happened_at)
                for older in call.gate.admit(call.graph.nodes.by_keys(keys), as_use=False)
            ]
            if receipt.similar:
                receipt.settle = (
                    f"If this replaces one of them, call remember with only id {node.id} and that one's id "
                    "as supersedes. If both hold, do nothing."
                )
