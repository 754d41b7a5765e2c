"""The one way to change the graph. Each change is logged, applied, audited and announced together.

Content enters only as `Screened`, so nothing is stored without being classified by the rules in force.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from vault.access.confirmed_rules import check_change
from vault.access.edge_writer import AT_ONCE, EdgeWriter
from vault.crypto.envelope import seal
from vault.crypto.keys import random_id
from vault.governance.classification.screening import Screened
from vault.graph.identity import Identity, identity_of, named
from vault.graph.merge import fields_of, json_of, merge_addition
from vault.model.approvals import THE_PERSON, SecretContent
from vault.model.caller import KEEPER
from vault.model.events import EventType
from vault.model.graph import ABOUT, MENTIONS, NAMING, SUPERSEDES, Content, Node, Space
from vault.model.vocabulary import Level, NodeType, State
from vault.storage.changes import Action, Author, Fields
from vault.storage.term_traces import erasing_term_traces

OUTDATED = "source_changed"
"""Why a reflection is purged when one of its episodes no longer stands."""
_NOT_INHERITED = {"id", "key", "space", "level", "stub_level", "envelope", "category", *Content.model_fields}
_STILL_SERVED = dict.fromkeys(("forgotten_at", "superseded_at", "superseded_by", "merged_into"))
"""A node that is folded into another by being replaced does not take that one out of recall."""


class Addition(NamedTuple):
    """A node to store. It never merges into the one with the id `apart_from`, even if it `replaces` it."""

    screened: Screened
    fields: dict[str, Any]
    identity: Identity | None = None
    apart_from: str | None = None
    replaces: bool = False


class Writer(EdgeWriter):
    def add(
        self,
        space: Space,
        screened: Screened,
        identity: Identity | None = None,
        *,
        apart_from: str | None = None,
        replaces: bool = False,
        **fields: Any,
    ) -> tuple[Node, bool]:
        return self.add_all(space, [Addition(screened, fields, identity, apart_from, replaces)])[0]

    def add_all(self, space: Space, additions: Sequence[Addition]) -> list[tuple[Node, bool]]:
        """Stores each node, or merges it into the live one with its identity. Also says whether it is new."""
        parts = (additions[start : start + AT_ONCE] for start in range(0, len(additions), AT_ONCE))
        return [outcome for part in parts for outcome in self._add_part(space, part)]

    def _add_part(self, space: Space, additions: Sequence[Addition]) -> list[tuple[Node, bool]]:
        self._call.require_same_rules()
        drafts = [self._draft(space, new) for new in additions]
        for tier in dict.fromkeys(draft.tier for draft in drafts):
            self._call.gate.check_tier(tier)
        identities = {
            number: new.identity or identity_of(drafts[number])
            for number, new in enumerate(additions)
            if new.screened.secret is None
        }
        firsts = self._graph.first_ids(self._graph.one_store(space), list(identities.values()))
        first_ids = dict(zip(identities, firsts, strict=True))
        outcomes: list[tuple[Node, bool]] = []
        waiting: list[Node] = []
        for number, (new, draft) in enumerate(zip(additions, drafts, strict=True)):
            existing = None
            if (first_id := first_ids.get(number)) and first_id != new.apart_from:
                draft.id = first_id
            else:
                # The search must see the nodes before this one.
                self._insert(space, waiting)
                waiting = []
                existing = self._identify(draft, space, new, identities.get(number))
            if existing is None:
                waiting.append(draft)
                outcomes.append((draft, True))
            else:
                repeat = draft.model_copy(update=_STILL_SERVED) if new.replaces else draft
                outcomes.append(
                    (self.merge(existing, repeat), existing.placeholder and not draft.placeholder)
                )
        self._insert(space, waiting)
        for new, (node, _) in zip(additions, outcomes, strict=True):
            for rule, action in new.screened.actions.items():
                self._call.audit(action, node, rule=rule)
        return outcomes

    def _draft(self, space: Space, new: Addition) -> Node:
        screened = new.screened
        own = {"author": self._call.caller.agent, "created_at": self._call.now, "category": screened.category}
        return Node(
            id="",
            space=space.id,
            level=screened.level,
            **own | screened.visible.content_fields() | new.fields,
        )

    def _identify(self, draft: Node, space: Space, new: Addition, identity: Identity | None) -> Node | None:
        """Gives a draft its id, and returns the node that it repeats. One without an identity is sealed."""
        if identity is not None:
            draft.id, existing = self._current_generation(space, identity, new.apart_from)
            return existing
        draft.id, existing = (
            self._sealed_successor(space, new.apart_from, new.screened)
            if new.replaces
            else (random_id(), None)
        )
        self._seal(draft, space, new)
        return existing

    def _insert(self, space: Space, nodes: list[Node]) -> None:
        if not nodes:
            return
        call, graph = self._call, self._graph
        call.gate.check_writable(graph.spaces[space.id])
        bodies = [json_of(node) for node in nodes]
        graph.log.append_all(
            call.author, "node", "add", [(n.id, b) for n, b in zip(nodes, bodies, strict=True)]
        )
        for node in nodes:
            vars(node).update(used_at=call.now, sole_user=call.caller.connection_id)
            self._count_down(node)
        graph.nodes.insert(nodes, bodies)
        self._note_run(space.id)
        for node in nodes:
            graph.announce(None, node)
        if stored := [node for node in nodes if not node.placeholder]:
            for node in stored:
                call.audit("stored", node, level=node.level)
            call.news.stored(stored)
            call.publish_all(EventType.FACT_STORED, space.id, [node.id for node in stored], {})

    def replace(self, old: Node, screened: Screened) -> Node:
        """Gives a node other content or seals it: a new node takes its edges, and the old one is purged."""
        kept = {name: getattr(old, name) for name in Node.model_fields.keys() - _NOT_INHERITED}
        if screened.secret is None:
            kept = {name: value for name, value in kept.items() if name not in NAMING}
        elif old.secret_name and old.secret_name in old.text and old.secret_name not in screened.visible.text:
            # What the stub has lost must not stay in the clear as its name.
            kept["secret_name"] = ""
        kept["reporters"] = [self._services.classifier.masked(name) for name in old.reporters]
        # A finding's identity is its graph's business, and its label alone could join two.
        identity = ("replaces", old.id) if old.type is NodeType.FINDING else None
        new, is_new = self.add(
            self._graph.spaces[old.space], screened, identity, apart_from=old.id, replaces=True, **kept
        )
        if is_new:
            new = self.set_local([new], **self._touched(old).local_fields() | {"key": new.key})[0]
        self.move_edges(old, new)
        self._call.news.replaced(old, new)
        for earlier in self._graph.nodes.targets_of(new.key, SUPERSEDES):
            if earlier.superseded_by == old.id:
                self.update(earlier, "superseded", superseded_by=new.id)
        for duplicate in self._graph.nodes.merged_into(old):
            if duplicate.sealed:
                self.update(duplicate, "deduplicated", merged_into=new.id)
        self._call.audit("reclassified", new, level=new.level, was=old.id)
        self.purge(old, "replaced")
        return new

    def put_in_session(self, old: Node | None, screened: Screened, **fields: Any) -> Node:
        """Stores a session's head or part, or overwrites one. No replica has it, so it keeps no history."""
        call, graph = self._call, self._graph
        call.require_same_rules()
        own = self._touched(old) if old else {"created_at": call.now, "used_at": call.now}
        node = Node(**dict(own) | fields | screened.visible.content_fields() | {"level": screened.level})
        if old and fields_of(old) == fields_of(node):
            return old
        if old:
            graph.log.erase([old.id])
        graph.log.append_all(self._author_of(node), "node", "add", [(node.id, json_of(node))])
        self._count_down(node)
        graph.nodes.save(old, node)
        if old and not node.text.startswith(old.text):
            with erasing_term_traces(call.db, old.key):
                graph.announce(old, node)
            call.db.scrub_on_commit()
        else:
            graph.announce(old, node)
        return node

    def merge(self, existing: Node, repeat: Node, event: str = "merged") -> Node:
        """Folds a repeat into the node that it repeats. One that adds nothing only counts as use."""
        added = fields_of(repeat) | {"id": existing.id, "space": existing.space}
        merged = Node.model_validate(merge_addition(fields_of(existing), added))
        if fields_of(merged) | {"updated_at": None} == fields_of(existing) | {"updated_at": None}:
            return self.use([existing])[0]
        merged = merged.model_copy(update=self._touched(existing).local_fields())
        self._apply(existing, "add", added, merged)
        if merged.level.rank > existing.level.rank and not existing.placeholder:
            # An `add` alone would give way to a replica of format 1 that sets the level meanwhile.
            self._graph.log.append(
                self._call.author, "node", merged.id, "raise", {"level": merged.level.value}
            )
        self._call.audit(event, merged, level=merged.level)
        self._call.publish(EventType.FACT_CHANGED, merged)
        return merged

    def entity(self, space: Space, name: str, *, level: Level | None = None, **fields: Any) -> Node:
        """The node with exactly this name, made if there is none. `level` applies only to a new one."""
        level = level or self._services.policy.data_classification.default_classification or Level.NORMAL
        screened = self._call.screen(Content(text=name), space, level, NodeType.ENTITY).stub_only()
        identity = named(screened.visible.text)
        existing = self._current_generation(space, identity)[1]
        if existing is not None and (fields.get("placeholder") or not existing.placeholder):
            return existing
        return self.add(space, screened, identity, type=NodeType.ENTITY, **fields)[0]

    def update(self, node: Node, event: str, **fields: object) -> Node:
        """Sets fields that hold none of a caller's words. `event` names the change in the audit log."""
        return self._set(node, self._touched(node), event, fields)

    def override(self, node: Node, event: str, **fields: object) -> Node:
        """Like `update`, for the reviewer's changes to a countdown: it does not also restart it."""
        return self._set(node, node, event, fields, override=True)

    def set_level(self, node: Node, level: Level) -> Node:
        """Of what it holds in the clear. A lowering overrules only the changes that this replica has seen."""
        fields: Fields = {"stub_level" if node.sealed else "level": level}
        if level.rank > node.read_level.rank:
            return self._set(node, self._touched(node), "reclassified", fields, "raise")
        fields["seen"] = [change.id for change in self._graph.log.of([node.id])]
        return self._set(node, self._touched(node), "reclassified", fields, "lower")

    def _set(
        self, node: Node, local: Node, event: str, fields: Fields, action: Action = "set", **details: object
    ) -> Node:
        changed = to_jsonable_python(fields, bytes_mode="base64")
        updated = Node.model_validate(fields_of(node) | changed | local.local_fields())
        self._apply(node, action, changed, updated)
        self._call.audit(event, updated, **details | (changed if details else {}))
        self._call.news.changed(node, updated)
        self._call.publish(EventType.FACT_CHANGED, updated)
        if updated.hidden or updated.superseded_at or updated.level is not node.level:
            for derived in self._graph.nodes.derived_from(node.id):
                if derived.is_consolidated:
                    self.purge(derived, OUTDATED)
        return updated

    def use(self, nodes: Sequence[Node]) -> list[Node]:
        """Restarts countdowns."""
        return self._save_local(nodes, [self._touched(node) for node in nodes])

    def set_local(self, nodes: Sequence[Node], **fields: object) -> list[Node]:
        """Sets this replica's own fields, and works the countdowns out again. It is no change, and no use."""
        return self._save_local(nodes, [node.model_copy(update=fields) for node in nodes])

    def purge(self, node: Node, cause: str) -> None:
        """Erases a node, its edges, its history and what was merged into it. Only a tombstone stays."""
        if self._graph.nodes.was_purged(node.id):
            return
        check_change(self._call, node, None)
        edges = self._delete_edges(node)
        body: Fields = {"cause": cause}
        if cause in ("expired", "ttl"):
            # A later use or an unseen change on another replica shows that it should not have expired.
            stamps = [change.stamp for change in self._graph.log.of([node.id])]
            body |= {"used_at": node.used_at.timestamp(), "stamps": stamps}
        self._graph.log.erase([node.id])
        self._graph.log.append(self._author_of(node), "node", node.id, "purge", body)
        self._delete_node(node)
        if not node.turns:
            self._call.audit("purged", node, cause=cause)
            self._call.publish(EventType.FACT_CHANGED, node)
        for duplicate in self._graph.nodes.merged_into(node):
            self.purge(duplicate, cause)
        for inferred in self._graph.nodes.derived_from(node.id):
            self.purge(inferred, cause)
        # A name that was stored only because this node gave it is part of its content.
        for name in self._graph.nodes.by_keys(e.target_key for e in edges if e.type in (ABOUT, MENTIONS)):
            if not name.recallable and not self._graph.edges.touching([name.key], limit=1):
                self.purge(name, cause)

    def apply_replicated(self, old: Node | None, node: Node) -> None:
        """Saves the state that the log already holds for a node: after a sync, or in a repair."""
        self._services.governance.countdown.set(node, self._call.now)
        self._graph.nodes.save(old, node)
        self._graph.announce(old, node)
        self._call.news.muted(old, node)
        self._call.publish(EventType.FACT_CHANGED if old else EventType.FACT_STORED, node)

    def finish_purge(self, node_id: str) -> None:
        """Leaves only a tombstone of a node whose purge is already decided. It logs nothing."""
        if node := self._graph.nodes.get(node_id):
            self._delete_edges(node)
            self._delete_node(node)
        self._graph.nodes.add_tombstone(node_id, self._call.now)

    def undo_expiry(self, node_id: str) -> None:
        """Forgets that a node expired here, so that other replicas' changes can bring it back."""
        self._graph.log.erase([node_id])
        self._graph.nodes.remove_tombstone(node_id)

    def repair_row(self, logged: Node) -> None:
        """Makes a damaged node readable, and not purged, so that `apply_replicated` can replace it."""
        self._graph.nodes.overwrite_body(logged)
        self._graph.nodes.remove_tombstone(logged.id)

    def _author_of(self, node: Node) -> Author:
        return replace(self._call.author, is_local=True) if node.session_id else self._call.author

    def _delete_node(self, node: Node) -> None:
        self._graph.nodes.delete(node, self._call.now)
        self._call.news.muted(node, None)
        with erasing_term_traces(self._services.db, node.key):
            self._graph.announce(node, None)
        self._services.db.scrub_on_commit()

    def _current_generation(
        self, space: Space, identity: Identity, apart_from: str | None = None
    ) -> tuple[str, Node | None]:
        """The live node, here or in a project merged with this one; else the id for a new one here."""

        def is_live(node: Node) -> bool:
            # One that the caller may not read counts as dead, so that a repeat can't probe for it.
            return node.superseded_at is None and self._call.gate.may_match(node)

        graph = self._graph
        found = [
            graph.find_generation(each, identity, is_live, apart_from) for each in graph.one_store(space)
        ]
        return next((each for each in found if each[1] is not None), found[0])

    def _sealed_successor(
        self, space: Space, old_id: str | None, screened: Screened
    ) -> tuple[str, Node | None]:
        """The id, and any node, of a node's sealed form. Replicas that each seal it agree on that id."""
        node_id = self._graph.ids.id_for(
            "node", space.id, "seals", old_id, screened.visible.model_dump_json()
        )
        if self._graph.nodes.id_was_used(node_id):
            return random_id(), None
        return node_id, self._graph.nodes.get(node_id)

    def _seal(self, node: Node, space: Space, new: Addition) -> None:
        screened, caller = new.screened, self._call.caller
        assert screened.secret is not None
        stored_by = node.stored_by
        if not (stored_by or new.replaces):
            stored_by = THE_PERSON if caller.is_reviewer else f"agent {caller.agent}"
        secret = SecretContent(
            **screened.secret.content_fields(),
            credentials=screened.credentials,
            store=self._graph.label(space),
            earlier=screened.earlier,
            host=node.host,
            stored_by=stored_by,
            replaced_by_agent=node.replaced_by_agent,
        )
        node.stub_level = screened.stub_level
        node.envelope = seal(
            self._services.public.sealing, secret, id=node.id, space=space.id, stub=node.text
        )
        if node.secret_name:
            node.stored_by = stored_by
        else:
            # Only the envelope has these, so that replicas of format 3 can take a secret without a name.
            node.stored_by, node.replaced_by_agent = None, False
        if node.secret_name is None and node.name and not new.replaces:
            # Its title only looks like an imported variable's.
            node.secret_name = ""

    def _touched(self, node: Node) -> Node:
        """A copy that counts as used now, unless the caller is the keeper: upkeep keeps no memory alive."""
        if self._call.caller is KEEPER:
            return node.model_copy()
        local: Fields = {"used_at": max(node.used_at, self._call.now)}
        if node.sole_user != self._call.caller.connection_id:
            local |= {"sole_user": None, "relevance": 1.0}
        return node.model_copy(update=local)

    def _save_local(self, old: Sequence[Node], new: list[Node]) -> list[Node]:
        for node in new:
            self._count_down(node)
        changed = [
            (was, now) for was, now in zip(old, new, strict=True) if was.local_fields() != now.local_fields()
        ]
        self._graph.nodes.save_local_fields(now for _, now in changed)
        for was, now in changed:
            self._graph.announce(was, now)
        return new

    def _apply(self, old: Node, action: Action, body: Fields, new: Node) -> None:
        self._call.gate.check_writable(self._graph.spaces[new.space])
        check_change(self._call, old, new)
        self._graph.log.append(self._author_of(new), "node", new.id, action, body)
        self._count_down(new)
        self._graph.nodes.save(old, new)
        self._note_run(new.space)
        self._graph.announce(old, new)

    def _count_down(self, node: Node) -> None:
        was_dormant = node.recorded is State.DORMANT
        self._services.governance.countdown.set(node, self._call.now)
        if was_dormant and node.recorded is State.ACTIVE and not node.hidden:
            self._call.audit("revived", node)
