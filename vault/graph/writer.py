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
from vault.graph.identity import Identity, identity_of, named
from vault.graph.merge import merge_addition
from vault.model.approvals import SecretContent
from vault.model.events import EventType
from vault.model.graph import ABOUT, AUTOMATIC, MENTIONS, SUPERSEDES, Content, Edge, Node, Space
from vault.model.vocabulary import Level, NodeType
from vault.storage.changes import Action, Fields

if TYPE_CHECKING:
    from vault.call import Call

_NOT_INHERITED = {"id", "key", "space", "level", "stub_level", "envelope", "category", *Content.model_fields}
_CORRECTED_BY = "key IN (SELECT target FROM edges WHERE source = ? AND type = ?)"


class Writer:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._engine = call.engine
        self._graph = call.engine.graph

    def add(
        self, space: Space, screened: Screened, identity: Identity | None = None, **fields: Any
    ) -> tuple[Node, bool]:
        """Stores a node, or merges into the live one with its identity. Also says whether it is new."""
        own = {"author": self._call.caller.agent, "created_at": self._call.now, "category": screened.category}
        draft = Node(
            id=random_id(),
            space=space.id,
            level=screened.level,
            **own | screened.visible.content_fields() | fields,
        )
        self._call.gate.check_tier(draft.tier)
        existing = None
        if screened.secret is None:
            draft.id, existing = self._current_generation(space, identity or identity_of(draft))
        else:
            self._seal(draft, space, screened)
        if existing is not None:
            node, is_new = self.merge(existing, draft), existing.placeholder and not draft.placeholder
        else:
            node, is_new = draft, True
            self._apply(None, "add", _fields_of(node), node)
            if not node.placeholder:
                self._call.audit("stored", node, level=node.level)
                self._call.publish(EventType.FACT_STORED, node)
        for rule, action in screened.actions.items():
            self._call.audit(action, node, rule=rule)
        return node, is_new

    def replace(self, old: Node, screened: Screened) -> Node:
        """Gives a node other content or seals it: a new node takes its edges, and the old one is purged."""
        kept = {name: getattr(old, name) for name in Node.model_fields.keys() - _NOT_INHERITED}
        # A finding's identity is its graph's business, and its label alone could join two.
        identity = ("replaces", old.id) if old.type is NodeType.FINDING else None
        new = self.add(self._graph.spaces[old.space], screened, identity, **kept)[0]
        self.move_edges(old, new)
        for earlier in self._graph.nodes.where(_CORRECTED_BY, (new.key, SUPERSEDES)):
            if earlier.superseded_by == old.id:
                self.update(earlier, "superseded", superseded_by=new.id)
        self._call.audit("reclassified", new, level=new.level, was=old.id)
        self.purge(old, "replaced")
        return new

    def move_edges(self, old: Node, new: Node) -> None:
        """Gives `new` a copy of each edge of `old`."""
        edges = self._graph.edges.touching([old.key])
        keys = {key for edge in edges for key in (edge.source_key, edge.target_key)}
        ends = {node.key: node for node in self._graph.nodes.by_keys(keys)} | {old.key: new}
        for edge in edges:
            source, target = ends[edge.source_key], ends[edge.target_key]
            if source.id != target.id:
                terms = edge.model_dump(include={"strength", "origin", "valid_from", "valid_to"})
                self.link(source, target, edge.type, **terms)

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
        level = level or self._engine.policy.data_classification.default_classification or Level.NORMAL
        screened = self._call.screen(Content(text=name), space, level, NodeType.ENTITY).stub_only()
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
        return self._save_local(nodes, [self._used(node, node) for node in nodes])

    def set_local(self, nodes: Sequence[Node], **fields: object) -> list[Node]:
        """Sets this replica's own fields, and works the countdowns out again. It is no change, and no use."""
        return self._save_local(nodes, [node.model_copy(update=fields) for node in nodes])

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
        # A name that was stored only because this node gave it is part of its content.
        for name in self._graph.nodes.by_keys(e.target_key for e in edges if e.type in (ABOUT, MENTIONS)):
            if not name.recallable and not self._graph.edges.touching([name.key], limit=1):
                self.purge(name, cause)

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

    def _current_generation(self, space: Space, identity: Identity) -> tuple[str, Node | None]:
        """A node that the caller may not read is passed over like a dead one, so a repeat can't probe it."""
        for generation in count():
            node_id = self._graph.ids.id_for("node", space.id, identity, generation)
            node = self._graph.nodes.get(node_id)
            if node is None and not self._graph.nodes.was_purged(node_id):
                break
            if node is not None and node.superseded_at is None and self._call.gate.may_match(node):
                break
        return node_id, node

    def _seal(self, node: Node, space: Space, screened: Screened) -> None:
        assert screened.secret is not None
        secret = SecretContent(
            **screened.secret.content_fields(),
            credentials=screened.credentials,
            store=self._graph.label(space),
            earlier=screened.earlier,
        )
        node.stub_level = screened.stub_level
        node.envelope = seal(self._engine.public.sealing, secret, id=node.id, space=space.id, stub=node.text)

    def _used(self, node: Node, before: Node) -> Node:
        local = before.local_fields() | {"used_at": max(before.used_at, self._call.now)}
        if before.sole_user != self._call.caller.connection_id:
            local |= {"sole_user": None, "relevance": 1.0}
        return node.model_copy(update=local)

    def _save_local(self, old: Sequence[Node], new: list[Node]) -> list[Node]:
        for node in new:
            self._engine.countdown.set(node, self._graph.spaces[node.space])
        changed = [
            (was, now) for was, now in zip(old, new, strict=True) if was.local_fields() != now.local_fields()
        ]
        self._graph.nodes.save_local_fields(now for _, now in changed)
        for was, now in changed:
            self._graph.announce(was, now)
        return new

    def _apply(self, old: Node | None, action: Action, body: Fields, new: Node) -> None:
        self._graph.log.append(self._call.author, "node", new.id, action, body)
        fresh = {"used_at": self._call.now, "sole_user": self._call.caller.connection_id}
        for name, value in (self._used(new, old).local_fields() if old else fresh).items():
            setattr(new, name, value)
        self._engine.countdown.set(new, self._graph.spaces[new.space])
        self._graph.nodes.save(old, new)
        self._graph.announce(old, new)

    def _apply_to_edge(self, edge: Edge, action: Action, body: Fields, event: str) -> None:
        self._graph.log.append(self._call.author, "edge", edge.id, action, body)
        self._graph.edges.save(edge)
        if edge.origin != AUTOMATIC or action != "add":
            self._call.audit(event, space=edge.space, edge=edge.id, source=edge.source, target=edge.target)


def _fields_of(subject: Node | Edge) -> Fields:
    return subject.model_dump(mode="json", exclude_defaults=True)
