"""The one way to change the graph. Each change is logged, applied, audited and announced together.

Content enters only as `Screened`, so nothing is stored without being classified.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from vault.crypto.envelope import seal
from vault.crypto.keys import random_id
from vault.governance.classification.screening import Screened
from vault.graph.merge import merge_addition
from vault.model.approvals import SecretContent
from vault.model.events import EventType
from vault.model.graph import AUTOMATIC, Content, Edge, Node, Space
from vault.model.vocabulary import Level, NodeType
from vault.storage.changes import Action, Fields

if TYPE_CHECKING:
    from vault.call import Call


class Writer:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._engine = call.engine
        self._graph = call.engine.graph

    def add(
        self, space: Space, screened: Screened, identity: Sequence[object], **fields: Any
    ) -> tuple[Node, bool]:
        """Stores a node, or merges into the live one with this identity. Also says whether it is new."""
        node = Node(
            id=random_id(),
            space=space.id,
            author=self._call.caller.agent,
            created_at=self._call.now,
            level=screened.level,
            **screened.visible.content_fields() | fields,
        )
        existing = None
        if screened.secret is None:
            node.id, existing = self._current_generation(space, identity)
        else:
            secret = SecretContent(
                **screened.secret.content_fields(),
                credentials=screened.credentials,
                store=self._graph.label(space),
            )
            node.stub_level = screened.stub_level
            node.envelope = seal(
                self._engine.public.sealing, secret, id=node.id, space=space.id, stub=node.text
            )
        if existing is not None:
            return self.merge(existing, node), existing.placeholder and not node.placeholder
        self._apply(None, "add", _fields_of(node), node)
        if not node.placeholder:
            self._call.audit("stored", node, level=node.level, **screened.audit_details())
            self._call.publish(EventType.FACT_STORED, node)
        return node, True

    def merge(self, existing: Node, repeat: Node) -> Node:
        """Folds a repeat into the node that it repeats. One that adds nothing only counts as use."""
        added = _fields_of(repeat) | {"id": existing.id}
        merged = Node.model_validate(merge_addition(_fields_of(existing), added))
        if _fields_of(merged) | {"updated_at": None} == _fields_of(existing) | {"updated_at": None}:
            return self.use([existing])[0]
        self._apply(existing, "add", added, merged)
        self._call.audit("merged", merged, level=merged.level)
        self._call.publish(EventType.FACT_CHANGED, merged)
        return merged

    def entity(self, space: Space, name: str, *, level: Level | None = None, **fields: Any) -> Node:
        """The node with exactly this name, made if there is none. `level` applies only to a new one."""
        screened = self._call.screen(Content(text=name), space, level).stub_only()
        identity = named(screened.visible.text)
        existing = self._current_generation(space, identity)[1]
        if existing is not None and (fields.get("placeholder") or not existing.placeholder):
            return existing
        return self.add(space, screened, identity, type=NodeType.ENTITY, **fields)[0]

    def update(self, node: Node, event: str, **fields: object) -> Node:
        """Sets fields that hold none of a caller's words. `event` names the change in the audit log."""
        changed = to_jsonable_python(fields, bytes_mode="base64")
        updated = Node.model_validate(_fields_of(node) | changed)
        self._apply(node, "set", changed, updated)
        self._call.audit(event, updated)
        self._call.publish(EventType.FACT_CHANGED, updated)
        return updated

    def use(self, nodes: Sequence[Node]) -> list[Node]:
        """Restarts countdowns."""
        used = [node.model_copy(update={"used_at": max(node.used_at, self._call.now)}) for node in nodes]
        for old, new in zip(nodes, used, strict=True):
            self._engine.countdown.set(new, self._graph.spaces[new.space])
            self._graph.announce(old, new)
        self._graph.nodes.save_countdowns(used)
        return used

    def purge(self, node: Node, cause: str) -> None:
        """Erases a node, its edges and its history for good. Only a tombstone stays."""
        edges = self._graph.edges.delete_touching(node.key)
        self._graph.log.erase([node.id, *(edge.id for edge in edges)])
        self._graph.log.append(self._call.author, "node", node.id, "purge", {"cause": cause})
        self._graph.nodes.delete(node, self._call.now)
        self._graph.announce(node, None)
        self._engine.db.scrub_on_commit()
        self._call.audit("purged", node, cause=cause)
        self._call.publish(EventType.FACT_CHANGED, node)

    def link(
        self,
        source: Node,
        target: Node,
        edge_type: str,
        *,
        strength: float = 0.5,
        origin: str = AUTOMATIC,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
    ) -> tuple[Edge, bool]:
        """Adds an edge unless this period of the relation is there. Also says whether it is new."""
        periods = self._graph.edges.between(source.key, target.key, edge_type)
        for edge in periods:
            if not edge.removed and (edge.valid_from, edge.valid_to) == (valid_from, valid_to):
                return edge, False
        self._call.require_plain(type=edge_type, origin=origin)
        edge = Edge(
            id=self._graph.ids.id_for("edge", source.id, target.id, edge_type, str(valid_from), len(periods)),
            space=source.space,
            source=source.id,
            target=target.id,
            source_key=source.key,
            target_key=target.key,
            type=edge_type,
            strength=strength,
            origin=origin,
            valid_from=valid_from,
            valid_to=valid_to,
        )
        self._apply_to_edge(edge, "add", _fields_of(edge), "linked")
        return edge, True

    def update_edge(self, edge: Edge, event: str, **fields: object) -> Edge:
        updated = edge.model_copy(update=fields)
        self._apply_to_edge(updated, "set", to_jsonable_python(fields), event)
        return updated

    def _current_generation(self, space: Space, identity: Sequence[object]) -> tuple[str, Node | None]:
        """A node that the caller may not read is passed over like a dead one, so a repeat can't probe it."""
        for generation in count():
            node_id = self._graph.ids.id_for("node", space.id, identity, generation)
            node = self._graph.nodes.get(node_id)
            if node is None and not self._graph.nodes.was_purged(node_id):
                break
            if node is not None and node.superseded_at is None and self._call.gate.may_read(node):
                break
        return node_id, node

    def _apply(self, old: Node | None, action: Action, body: Fields, new: Node) -> None:
        self._graph.log.append(self._call.author, "node", new.id, action, body)
        new.used_at = max(old.used_at, self._call.now) if old else self._call.now
        self._engine.countdown.set(new, self._graph.spaces[new.space])
        self._graph.nodes.save(old, new)
        self._graph.announce(old, new)

    def _apply_to_edge(self, edge: Edge, action: Action, body: Fields, event: str) -> None:
        self._graph.log.append(self._call.author, "edge", edge.id, action, body)
        self._graph.edges.save(edge)
        if edge.origin != AUTOMATIC or action != "add":
            self._call.audit(event, space=edge.space, edge=edge.id, source=edge.source, target=edge.target)


def named(name: str) -> tuple[str, str]:
    """The identity of an entity, or of any other node that is known by its name."""
    return ("named", name)


def _fields_of(subject: Node | Edge) -> Fields:
    return subject.model_dump(mode="json", exclude_defaults=True)
