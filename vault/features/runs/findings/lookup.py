"""Finding a run graph's nodes through indexes, so that the cost follows the answer and not the graph."""

from vault.access.call import Call
from vault.graph.facets import metadata_facet
from vault.model.graph import SUPERSEDES, Node
from vault.storage.database import IN_LIST, as_list


def survivor_of(call: Call, node: Node) -> Node:
    """The node that is served in its place: itself, unless it was merged."""
    seen = {node.id}
    while node.merged_into and node.merged_into not in seen:
        seen.add(node.merged_into)
        node = call.graph.nodes.get(node.merged_into) or node
    return node


def labelled(
    call: Call, space_ids: list[str], label: str, *, any_case: bool = False, only_placeholders: bool = False
) -> list[Node]:
    """Those that the caller may read, not yet admitted. A merged wording leads to its survivor."""
    nodes = call.graph.nodes
    if only_placeholders:
        found = nodes.by_keys(nodes.keys_with("placeholder", label, space_ids))
    else:
        found = nodes.named(space_ids, label)
    found = [node for node in found if is_matchable(call, node)]
    exact = [node for node in found if node.text == label]
    survivors = (survivor_of(call, node) for node in exact or (found if any_case else []))
    return [
        node for node in {n.key: n for n in survivors}.values() if node.placeholder or not only_placeholders
    ]


def is_matchable(call: Call, node: Node) -> bool:
    """`gate.may_match`, where a merged node counts if both it and its survivor would."""
    if node.merged_into is None:
        return call.gate.may_match(node)
    unmerged = node.model_copy(update={"merged_into": None})
    return call.gate.may_match(unmerged) and call.gate.may_match(survivor_of(call, node))


def in_file(call: Call, space_ids: list[str], file: str) -> list[Node]:
    """Readable nodes whose `metadata.file` is this, as the caller may see them; not yet admitted."""
    nodes = call.graph.nodes
    found = nodes.by_keys(nodes.keys_with(*metadata_facet("file", file), space_ids))
    return [node for node in call.gate.visible(found) if node.metadata.get("file") == file]


def superseded_among(call: Call, keys: list[int]) -> set[int]:
    """Only by a node that the caller may read, or else its existence would show."""
    graph = call.graph
    edges = graph.edges.where(f"target {IN_LIST} AND type = ? AND NOT removed", (as_list(keys), SUPERSEDES))
    newer = {node.key for node in call.gate.visible(graph.nodes.by_keys({e.source_key for e in edges}))}
    return {edge.target_key for edge in edges if edge.source_key in newer and edge.is_valid(call.now)}
