"""What today's rules make of a stored node. The gate and the sweep both ask here."""

from dataclasses import replace
from typing import TYPE_CHECKING

from vault.governance.classification.screening import Screened
from vault.graph.edges import Edges
from vault.model.graph import ABOUT, AUTOMATIC, MENTIONS, Content, Edge, Node
from vault.model.vocabulary import NodeType

if TYPE_CHECKING:
    from vault.engine import Engine

_FIRST_MENTIONS = 3
_RELATIONS = "SELECT DISTINCT type FROM edges WHERE target = ? AND origin != ?"


def rescan(engine: "Engine", node: Node) -> Screened:
    """In a store, a name is also read with each relation that leads to it, such as `has_password`."""
    space = engine.graph.spaces[node.space]
    screened = engine.classifier.rescreen(node, space)
    if _is_name_in_store(engine, node) and screened.secret is None and not node.sealed:
        for relation in engine.db.column(_RELATIONS, (node.key, AUTOMATIC)):
            named = engine.classifier.rescreen(node.model_copy(update={"title": relation}), space)
            if named.visible.text != node.text:
                visible = named.visible.model_copy(update={"title": node.title})
                return replace(named, visible=visible, secret=Content(**node.content_fields()))
    return screened


def changes_content(screened: Screened, node: Node) -> bool:
    return screened.visible.content_fields() != node.content_fields()


def must_be_masked(engine: "Engine", node: Node, screened: Screened) -> bool:
    """Also true of a name that was made from a value which its memory is about to lose."""
    if changes_content(screened, node):
        return True
    if not _is_name_in_store(engine, node):
        return False
    first = engine.graph.edges.touching([node.key], "inbound", _FIRST_MENTIONS)
    memories = engine.graph.nodes.by_keys(edge.source_key for edge in first if _names(edge))
    return any(is_lost(node, memory, rescan(engine, memory).visible) for memory in memories)


def is_lost(name: Node, before: Content, after: Content) -> bool:
    """Whether the name stands in a memory, and is masked in its stub."""

    def holds(content: Content) -> bool:
        return any(name.text.casefold() in text.casefold() for text in (content.text, *content.about))

    return holds(before) and not holds(after)


def edges_to_names(edges: Edges, node: Node) -> list[Edge]:
    return list(filter(_names, edges.touching([node.key], "outbound")))


def _names(edge: Edge) -> bool:
    return edge.type in (ABOUT, MENTIONS)


def _is_name_in_store(engine: "Engine", node: Node) -> bool:
    is_name = node.type is not NodeType.FACT and node.slot is None
    return is_name and engine.graph.spaces[node.space].kind == "store"
