"""Puts the nodes and edges of an export back, with their times and levels."""

from typing import Any

from vault.access.call import Call
from vault.access.scope import check_write
from vault.features.importing.screening import ScreenedNode
from vault.features.importing.tally import Tally
from vault.features.memory.named import NAMELESS, Naming, give_way, nameless_note, naming_for_import
from vault.model.graph import ABOUT, AUTOMATIC, SUPERSEDES, Node, Space, variable_in
from vault.operations.importing import EdgeEntry, ImportReply, NodeEntry

_KEPT = {"type", "tier", "importance", "created_at", "updated_at", "at", "ttl_at", "superseded_at"}
_STUB = "whose secret is not in the file; export with --include-secrets"
_EXPIRED = "whose time to live has passed"
_LOOSE = "links whose other end is missing"


class Restorer:
    def __init__(self, call: Call, tally: Tally, reply: ImportReply, is_dry: bool) -> None:
        """The reply's `ids` says what each exported id became, and is added to."""
        self._call = call
        self._graph = call.graph
        self._tally = tally
        self._ids = reply.ids
        self._notes = reply.notes
        self._is_dry = is_dry

    def node(self, space: Space, item: ScreenedNode) -> None:
        entry, screened = item.entry, item.screened
        is_secret = entry.sealed or screened.secret is not None
        key = self._graph.ids.id_for("import", "node", entry.id, "" if is_secret else entry.label)
        # A repeat finds neither a secret nor a corrected memory, so these are known by their old ids.
        needs_key = is_secret or entry.superseded_at is not None
        original = self._readable(entry.id)
        if original and (original.space != space.id or not (original.sealed or original.text == entry.label)):
            original = None
        node = original or (self._tally.imported_as(key, space) if needs_key else None)
        is_new = False
        if node is None:
            if entry.sealed or (entry.ttl_at and entry.ttl_at <= self._call.now):
                self._tally.leave_out(_STUB if entry.sealed else _EXPIRED)
                return
            import_key = key if needs_key else None
            if screened.secret:
                node, is_new = self._secret(space, item, key), True
            else:
                node, is_new = self._call.write.add(
                    space, screened, import_key=import_key, **self._fields(entry)
                )
        for name in node.about if is_new else []:
            self._call.write.link(node, self._call.write.entity(space, name, level=node.read_level), ABOUT)
        self._ids[entry.id] = node.id
        self._tally.stored(node, is_new)
        self._tally.count(space.id + key if needs_key else node.id, is_new, sealed=is_secret)

    def edge(self, entry: EdgeEntry) -> None:
        """Those that Lockleaf draws by itself are restored too, and not counted."""
        names = (entry.source, entry.target)
        ids = [self._ids.get(name, name) for name in names]
        source, target = ends = [self._readable(node_id) for node_id in ids]
        terms = entry.model_dump(include={"strength", "origin", "valid_from", "valid_to"})
        if source and target:
            if not self._is_dry:
                check_write(self._call, self._call.write.home_of_edge(source, target))
            edge, is_new = self._call.write.link(source, target, entry.type, **terms)
            self._tally.stored(edge, is_new and entry.origin != AUTOMATIC)
            if entry.type == SUPERSEDES and target.superseded_at and not target.superseded_by:
                self._call.write.update(target, "superseded", superseded_by=source.id)
        elif self._is_dry and all(end or name in self._ids for end, name in zip(ends, names, strict=True)):
            is_new = True
        else:
            if entry.origin != AUTOMATIC:
                self._tally.leave_out(_LOOSE)
            return
        if entry.origin != AUTOMATIC:
            self._tally.count(repr((ids, entry.type, entry.valid_from, entry.valid_to)), is_new)

    def _secret(self, space: Space, item: ScreenedNode, key: str) -> Node:
        """It keeps its host, and its name unless another secret has that."""
        call, entry = self._call, item.entry
        name = variable_in(item.screened.visible.text) if entry.secret_name is None else entry.secret_name
        naming = naming_for_import(call, space, name, key) if name else Naming({}, [])
        if entry.superseded_at and naming.rivals:
            naming = Naming({"secret_name": name}, []) if call.caller.is_reviewer else NAMELESS
        elif any(not rival.is_gone(call.now) for rival in naming.rivals):
            naming = NAMELESS
        fields: dict[str, Any] = {"host": entry.host, "replaced_by_agent": entry.replaced_by_agent}
        # A file can lower the trust in a value, and never raise it.
        if call.caller.is_reviewer and entry.stored_by and entry.stored_by.startswith("agent "):
            fields["stored_by"] = call.classifier.masked(entry.stored_by)
        fields |= {field: value for field, value in naming.fields.items() if value not in (None, False)}
        node, _ = call.write.add(space, item.screened, import_key=key, **self._fields(entry), **fields)
        give_way(call, naming.rivals, node)
        if name and naming is NAMELESS and not entry.superseded_at:
            self._notes.append(nameless_note(call, name, node))
        return node

    def _fields(self, entry: NodeEntry) -> dict[str, Any]:
        masked = self._call.classifier.masked
        fields = entry.model_dump(include={*_KEPT, "placeholder", "always"}, exclude_none=True)
        fields |= {"successes": [*map(masked, entry.successes)], "failures": [*map(masked, entry.failures)]}
        sources = [self._readable(self._ids.get(name, name)) for name in entry.derived_from]
        fields["derived_from"] = [source.id for source in sources if source]
        # Who wrote a memory decides who may read it, and only a person may pin one.
        if self._call.caller.is_reviewer:
            fields |= {"pinned": entry.pinned, "kept_until": entry.kept_until}
            fields |= {"author": masked(entry.agents[0])} if entry.agents else {}
        return fields

    def _readable(self, node_id: str) -> Node | None:
        node = self._graph.nodes.get(node_id)
        if node is None or self._graph.spaces[node.space].kind != "store":
            return None
        return node if self._call.gate.may_match(node) else None
