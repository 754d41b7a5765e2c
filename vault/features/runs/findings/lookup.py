"""Finds a run graph's nodes: by label, file or edge through indexes, or all of them in batches."""

from collections.abc import Iterable, Iterator

from vault.access.call import Call
from vault.features.runs.findings.fields import FOUND_IN
from vault.features.runs.run_graph import RunGraph
from vault.graph.facets import metadata_facet
from vault.model.graph import SUPERSEDES, Edge, Node

_BATCH = 500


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
    """The readable nodes with this label, not yet admitted. A merged node leads to its survivor."""
    nodes = call.graph.nodes
    if not only_placeholders:
        return labelled_among(call, nodes.named(space_ids, label), label, any_case=any_case)
    found = nodes.by_keys(nodes.keys_with("placeholder", label, space_ids))
    return [node for node in labelled_among(call, found, label, any_case=any_case) if node.placeholder]


def labelled_among(call: Call, namesakes: list[Node], label: str, *, any_case: bool = False) -> list[Node]:
    """`labelled`, given the nodes that have the label in any letter case."""
    found = [node for node in namesakes if is_matchable(call, node)]
    exact = [node for node in found if node.text == label]
    survivors = (survivor_of(call, node) for node in exact or (found if any_case else []))
    return list({node.key: node for node in survivors}.values())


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


def keys_found_in(call: Call, files: Iterable[Node]) -> list[int]:
    """The keys of the nodes that have a `found_in` edge to one of these today."""
    edges = call.graph.contents.edges_at("target", (file.key for file in files), FOUND_IN)
    return [edge.source_key for edge in edges if edge.is_valid(call.now)]


def superseded_among(call: Call, keys: list[int]) -> set[int]:
    """The keys that are superseded by a node that the caller may read; another's existence must not show."""
    edges = call.graph.contents.edges_at("target", keys, SUPERSEDES)
    newer = {node.key for node in call.gate.visible(call.graph.nodes.by_keys({e.source_key for e in edges}))}
    return {edge.target_key for edge in edges if edge.source_key in newer and edge.is_valid(call.now)}


def all_nodes(call: Call, graph: RunGraph) -> Iterator[list[Node]]:
    """The graph's nodes in batches, oldest first and not gated. Others get their turn between batches."""
    with call.db.reading():
        keys = call.graph.contents.keys(graph.space_ids)
    for start in range(0, len(keys), _BATCH):
        with call.db.reading():
            batch = call.graph.nodes.by_keys(keys[start : start + _BATCH])
        yield [node for node in batch if not node.is_gone(call.now)]


def visible_graph(call: Call, graph: RunGraph) -> tuple[dict[int, Node], list[Edge]]:
    """The nodes that the caller may read, by key and not yet admitted, and the edges between them."""
    nodes: dict[int, Node] = {}
    for batch in all_nodes(call, graph):
        with call.db.reading():
            nodes |= {node.key: node for node in call.gate.visible(batch)}
    with call.db.reading():
        edges = call.graph.contents.edges(graph.space_ids)
    return nodes, [edge for edge in edges if edge.source_key in nodes and edge.target_key in nodes]
