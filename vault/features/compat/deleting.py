"""Deleting entities, observations and relations. It can be undone, and succeeds for what is not found."""

from collections.abc import Iterable

from vault.access.call import Call
from vault.access.scope import check_write
from vault.features.compat.entity_graph import Entity
from vault.features.compat.lookup import as_stored, open_to_write
from vault.features.memory.entities import screen_ends
from vault.features.memory.forget import hide
from vault.model.graph import ABOUT, Edge, Node
from vault.operations.compat import (
    DeleteEntitiesRequest,
    DeleteObservationsRequest,
    RelationsRequest,
    Written,
)


def delete_entities(call: Call, request: DeleteEntitiesRequest) -> Written:
    view = open_to_write(call, request)[1]
    nodes = view.named(as_stored(call, name) for name in request.names)
    shown = {node.key for subject in view.subjects(nodes) for node in subject.nodes}
    # A name that Lockleaf keeps for its own use, such as a path, loses only its relations.
    kept = {node.key: node for node in nodes if node.key not in shown and not node.placeholder}
    _unlink(call, (link.edge for link in view.links(list(kept.values()))))
    for node in nodes:
        if node.key not in kept:
            hide(call, node)
    return Written()


def delete_observations(call: Call, request: DeleteObservationsRequest) -> Written:
    view = open_to_write(call, request)[1]
    warnings = []
    for deletion in request.deletions:
        for subject in view.subjects(view.named([as_stored(call, deletion.name)])):
            facts = {fact.key: fact for fact in subject.facts}
            for text in deletion.observations:
                wordings = (text, as_stored(call, text, deletion.name))
                matches = [fact for fact in facts.values() if call.gate.redacted(fact).text in wordings]
                # Secrets are never compared by value, and one stub may stand for an old key and a new one.
                secrets = [fact for fact in matches if fact.sealed]
                for fact in matches:
                    if not fact.sealed or fact is secrets[0]:
                        _detach(call, subject, facts.pop(fact.key))
                if len(secrets) > 1:
                    warnings.append(
                        f"Of several secrets with that stub, the oldest (id {secrets[0].id}) was forgotten. "
                        "Repeat the call for the next, or restore it with `lockleaf undo`."
                    )
    return Written(warnings=warnings)


def delete_relations(call: Call, request: RelationsRequest) -> Written:
    view = open_to_write(call, request)[1]
    doomed = {
        tuple(as_stored(call, label) for label in (source, target, relation.relation_type))
        for relation in request.relations
        for source, target, _ in [screen_ends(call, relation.source, relation.relation_type, relation.target)]
    }
    links = view.links(view.named(triple[0] for triple in doomed))
    _unlink(call, (link.edge for link in links if link.triple in doomed))
    return Written()


def _detach(call: Call, subject: Entity, fact: Node) -> None:
    """A fact that is also about other entities stays with them."""
    graph, own = call.graph, {node.key for node in subject.nodes}
    edges = [edge for edge in graph.edges.touching([fact.key], "outbound") if edge.type == ABOUT]
    others = graph.nodes.by_keys(edge.target_key for edge in edges if edge.target_key not in own)
    if any(map(call.gate.may_read, others)):
        _unlink(call, (edge for edge in edges if edge.target_key in own))
    else:
        hide(call, fact)


def _unlink(call: Call, edges: Iterable[Edge]) -> None:
    for edge in edges:
        check_write(call, call.graph.spaces[edge.space])
        call.write.update_edge(edge, "unlinked", removed=True)
