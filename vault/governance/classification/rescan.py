"""What today's rules make of a stored node. The gate and the sweep both ask here."""

from vault.governance.classification.classifier import Classifier
from vault.governance.classification.relations import named_credential
from vault.governance.classification.screening import Screened
from vault.graph.edges import Edges
from vault.graph.graph import Graph
from vault.model.graph import ABOUT, AUTOMATIC, MENTIONS, Content, Edge, Node
from vault.model.vocabulary import NodeType
from vault.operations.ingest import ORIGIN as PARSED

_FIRST_MENTIONS = 3


def rescan(classifier: Classifier, graph: Graph, node: Node) -> Screened:
    """In a store, a name is also read with each of its relations, such as `has_password`."""
    classifier, space = classifier, graph.spaces[node.space]
    screened = classifier.rescreen(node, space)
    if not _is_name_in_store(graph, node) or screened.secret is not None or node.sealed:
        return screened
    for is_source, relation, other in graph.edges.to_names(node.key, (AUTOMATIC, PARSED)):
        source, target = (node.text, other) if is_source else (other, node.text)
        credential = named_credential(classifier.detector, source, relation, target)
        if credential is not None and credential.text == node.text:
            named = classifier.rescreen(node.model_copy(update={"title": credential.title}), space)
            if named.secret is not None:
                return named
    return screened


def changes_content(screened: Screened, node: Node) -> bool:
    return screened.visible.content_fields() != node.content_fields()


def must_be_masked(classifier: Classifier, graph: Graph, node: Node, screened: Screened) -> bool:
    """Also true of a name that was made from a value which its memory is about to lose."""
    if changes_content(screened, node):
        return True
    if not _is_name_in_store(graph, node):
        return False
    first = graph.edges.touching([node.key], "inbound", _FIRST_MENTIONS)
    memories = graph.nodes.by_keys(edge.source_key for edge in first if _names(edge))
    return any(is_lost(node, memory, rescan(classifier, graph, memory).visible) for memory in memories)


def is_lost(name: Node, before: Content, after: Content) -> bool:
    """Whether the name stands in a memory, and is masked in its stub."""

    def holds(content: Content) -> bool:
        return any(name.text.casefold() in text.casefold() for text in (content.text, *content.about))

    return holds(before) and not holds(after)


def edges_to_names(edges: Edges, node: Node) -> list[Edge]:
    return list(filter(_names, edges.touching([node.key], "outbound")))


def _names(edge: Edge) -> bool:
    return edge.type in (ABOUT, MENTIONS)


def _is_name_in_store(graph: Graph, node: Node) -> bool:
    is_name = node.type is not NodeType.FACT and node.slot is None
    return is_name and graph.spaces[node.space].kind == "store"
