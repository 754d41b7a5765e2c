"""What is indexed of a node. A secret's node holds only its stub, so nothing sealed gets here."""

from vault.graph.graph import Graph
from vault.model.graph import Node


def searchable_text(graph: Graph, node: Node | None) -> str | None:
    """The text, after whatever says what it is about. None for a node that recall never gives."""
    if node is None or not node.recallable or graph.spaces[node.space].kind != "store":
        return None
    folded = node.text.casefold()
    subjects = [
        name for name in (*node.about, node.title, node.kind) if name and name.casefold() not in folded
    ]
    return f"{', '.join(subjects)}: {node.text}" if subjects else node.text
