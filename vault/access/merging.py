"""Merging one fact into another, and undoing it.

The merged fact stays whole, but hidden. What the survivor gained is noted as ids and positions, never
as words, so a purge has nothing more to erase here.
"""

import json
from typing import Any

from vault.access.call import Call
from vault.access.scope import check_write
from vault.errors import NotFound
from vault.model.graph import Node
from vault.storage.database import Database

_GATHERED = ("tags", "sessions", "metadata")


def merge(call: Call, duplicate: Node, survivor: Node) -> None:
    """Folds a duplicate into its survivor. `call` is the keeper's, whose changes restart no countdown."""
    edges = call.graph.edges
    had = {edge.id for edge in edges.touching([survivor.key])}
    call.write.move_edges(duplicate, survivor)
    gains: dict[str, object] = {
        name: [n for n, item in enumerate(getattr(duplicate, name)) if item not in getattr(survivor, name)]
        for name in _GATHERED
    }
    gains["edges"] = [edge.id for edge in edges.touching([survivor.key]) if edge.id not in had]
    call.db.set_local(_note_name(duplicate.id), json.dumps(gains))
    importance = max(survivor.importance, duplicate.importance)
    merged = call.write.merge(survivor, duplicate.model_copy(update={"importance": importance}))
    if merged.importance != importance:
        merged = call.write.update(merged, "merged", importance=importance)
    call.write.update(duplicate, "deduplicated", merged_into=survivor.id)
    is_shared = survivor.sole_user != duplicate.sole_user
    call.write.set_local(
        [merged],
        used_at=max(survivor.used_at, duplicate.used_at),
        sole_user=None if is_shared else survivor.sole_user,
        relevance=1.0 if is_shared else max(survivor.relevance, duplicate.relevance),
    )


def find_merged(call: Call, node_id: str) -> Node | None:
    """The merged fact with this id, if it is in the caller's spaces. `gate.find` passes over these."""
    node = call.graph.nodes.get(node_id)
    if node and node.merged_into and call.gate.may_enter(call.graph.spaces[node.space]):
        return node
    return None


def unmerge(call: Call, node: Node) -> Node:
    """Brings a merged fact back, and takes from the survivor what it gained."""
    graph, survivor_id = call.graph, node.merged_into
    assert survivor_id is not None
    revived = node.model_copy(update={"merged_into": None})
    if revived.is_gone(call.now):
        raise NotFound("that memory has expired since it was merged")
    call.gate.check(revived)
    check_write(call, graph.spaces[node.space], node.id)
    note, survivor = call.db.local(_note_name(node.id)), graph.nodes.get(survivor_id)
    if note and survivor:
        _take_back(call, survivor, node, json.loads(note))
    return call.write.update(node, "unmerged", merged_into=None)


def was_unmerged(call: Call, node: Node) -> bool:
    changes = call.graph.log.of([node.id])
    return any(change.action == "set" and change.body == {"merged_into": None} for change in changes)


def drop_note(db: Database, old: Node | None, new: Node | None) -> None:
    """A watcher: a merged fact that is purged or brought back needs its note no more."""
    if old is not None and old.merged_into and not (new and new.merged_into):
        db.execute("DELETE FROM local WHERE name = ?", (_note_name(old.id),))


def _take_back(call: Call, survivor: Node, duplicate: Node, gains: dict[str, list[Any]]) -> None:
    for edge in map(call.graph.edges.get, sorted(gains["edges"])):
        if edge and not edge.removed:
            call.write.update_edge(edge, "unlinked", removed=True)
    fields: dict[str, object] = {}
    for name in filter(gains.get, _GATHERED):
        gained = [item for n, item in enumerate(getattr(duplicate, name)) if n in gains[name]]
        held = getattr(survivor, name)
        kept = [item for item in held if item not in gained]
        fields[name] = {key: held[key] for key in kept} if isinstance(held, dict) else kept
    if fields:
        call.write.update(survivor, "unmerged", **fields)


def _note_name(duplicate_id: str) -> str:
    return f"merge:{duplicate_id}"
