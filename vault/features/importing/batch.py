"""Storing one batch of an import. An entry that is refused is a problem, and the rest are kept.

A secret is known again by where it stood (file, entity, stub and occurrence), never by its value:
otherwise an import could be used to test guesses.
"""

from contextlib import suppress
from functools import cached_property
from itertools import count, takewhile

from vault.access.call import Call
from vault.access.scope import WriteNeedsApproval, store_to_write, stores_written_to
from vault.errors import Invalid, Limit, Rejected
from vault.features.importing.exported import Restorer
from vault.features.importing.following import COMPARED_LENGTH, FollowedFile, Rehearsed
from vault.features.importing.journal import Step, record
from vault.features.importing.screening import (
    ScreenedEntry,
    ScreenedFact,
    ScreenedNode,
    ScreenedVariable,
    plaintext_in,
    screen_entry,
)
from vault.features.importing.tally import Tally
from vault.features.memory import entities
from vault.features.memory.entities import ScreenedEntity, ScreenedRelation
from vault.features.memory.named import NAMELESS, give_way, nameless_note, naming_for_import
from vault.features.memory.remember import ScreenedNote, store_note, supersede
from vault.features.projects.notes import write_notes
from vault.model.graph import Content, Node, Space
from vault.operations import importing
from vault.operations.importing import EdgeEntry, ImportReply, ImportRequest, NewFact, Problem

ORIGIN = "import"

_PARTS = {
    importing.EntityEntry: "the entity",
    importing.ObservationEntry: "an observation",
    importing.RelationEntry: "the relation",
    importing.VariableEntry: "the variable",
    EdgeEntry: "the link",
}


def import_batch(call: Call, request: ImportRequest) -> ImportReply:
    reply = ImportReply(secrets_seen=request.secrets_seen, ids=request.ids, notes=write_notes(call, request))
    screened = []
    for entry in request.entries:
        item = None
        try:
            screened.append(item := screen_entry(call, entry))
        except (Invalid, Limit, Rejected) as refusal:
            part = _PARTS.get(type(entry), "the memory")
            reply.problems.append(Problem(line=entry.line, message=f"{part}: {refusal.message}"))
        reply.plaintext += plaintext_in(call, entry, item)
    with suppress(Rehearsed), call.db.transaction():
        batch = _Batch(call, request, reply)
        for item in screened:
            batch.store(item)
        if request.dry_run:
            raise Rehearsed
        record(call, request.import_id, batch.tally.steps)
    return reply


class _Batch:
    def __init__(self, call: Call, request: ImportRequest, reply: ImportReply) -> None:
        self._call = call
        self._ids = call.graph.ids
        self._request = request
        self._reply = reply
        self.tally = Tally(call, request, reply)
        self._restorer = Restorer(call, self.tally, reply, request.dry_run)

    @cached_property
    def _space(self) -> Space:
        try:
            return store_to_write(self._call, self._request)
        except WriteNeedsApproval:
            if not self._request.dry_run:
                raise
            return stores_written_to(self._call, self._request)[0]

    def store(self, item: ScreenedEntry) -> None:
        match item:
            case ScreenedFact() if self._request.file:
                self._store_fact(
                    item, FollowedFile(self._call, self._space, self._request.file, self.tally.steps)
                )
            case ScreenedFact():
                self._store_note(item.note)
            case ScreenedNote():
                self._store_note(item)
            case ScreenedVariable():
                self._store_variable(item)
            case ScreenedNode():
                self._restorer.node(self._space, item)
            case EdgeEntry():
                self._restorer.edge(item)
            case ScreenedEntity():
                node, is_new = entities.store_entity(self._call, self._space, item)
                self.tally.count(node.id, is_new)
                self.tally.stored(node, is_new)
            case ScreenedRelation():
                edge, is_new = entities.store_relation(self._call, self._space, item, ORIGIN)
                self.tally.count(edge.id, is_new)
                self.tally.stored(edge, is_new)
        if isinstance(item, ScreenedEntity | ScreenedRelation):
            for label in item.sealed_labels:
                self._store_note(label)

    def _store_fact(self, item: ScreenedFact, file: FollowedFile) -> None:
        note, visible = item.note, item.note.screened.visible
        known = [] if note.screened.secret else file.saying(visible)
        bare = [] if any(file.key in n.files for n in known) else self._bare_facts(item, file)
        # Somebody has corrected it here, and the file has not changed since: the correction stands.
        if corrected := next((n for n in known if n.superseded_by and file.key in n.files), None):
            self.tally.count(corrected.id, is_new=False)
            self._reply.held.append(corrected.id)
            return
        node = self._store_note(note, file.key)
        self._reply.held.append(node.id)
        for before in (each for each in known if each.id == node.id and not self._request.dry_run):
            file.keep_rule(note, before)
        if file.key not in node.files:
            node = file.join(self._call.gate.find(node.id))
            self._reply.added.append(NewFact(id=node.id, text=visible.text[:COMPARED_LENGTH]))
            retired = (file.retire(old, node) for old in bare if old.id != node.id)
            self._reply.superseded += filter(None, retired)

    def _bare_facts(self, item: ScreenedFact, file: FollowedFile) -> list[Node]:
        found = [node for content in item.bare for node in file.saying(content)]
        for content in item.bare if item.note.screened.secret else []:
            place = self._place(self._request.source, content)
            keys = (self._ids.id_for("import", place, number) for number in count(1))
            found += filter(None, takewhile(bool, (self.tally.imported_as(key, self._space) for key in keys)))
        return list({node.id: node for node in found}.values())

    def _store_note(self, note: ScreenedNote, file: str | None = None) -> Node:
        key = self._next_key(note, file or self._request.source) if note.screened.secret else None
        known = self.tally.imported_as(key, self._space) if key else None
        # One that an edit of the file superseded is back.
        if key and known and not (file and known.superseded_at and file not in known.files):
            self.tally.count(key, is_new=False)
            return known
        node, is_new = store_note(self._call, self._space, note, import_key=key)
        self.tally.count(self._space.id + key if key else node.id, is_new, sealed=node.sealed)
        self.tally.note_names(node)
        self.tally.stored(node, is_new)
        return node

    def _store_variable(self, variable: ScreenedVariable) -> None:
        """Its `at` is the file's modification time, which tells that the value may be another."""
        key, item = self._ids.id_for("import", "variable", self._request.source, variable.name), variable.note
        known = self.tally.imported_as(key, self._space)
        naming = naming_for_import(self._call, self._space, variable.secret_name, key)
        standing = list(filter(self._call.gate.may_read, naming.rivals))
        has_changed = known.at != item.note.at if known else bool(standing)
        is_new = self._request.replace if has_changed else known is None
        if is_new:
            node, _ = store_note(self._call, self._space, item, import_key=key, naming=naming.fields)
            self.tally.stored(node, is_new)
            # Each replica that imported the file has made a copy of its own.
            copies = [c for c in self.tally.copies(key, self._space) if not c.superseded_by]
            for old in {each.id: each for each in (*standing, *copies) if each.id != node.id}.values():
                supersede(self._call, old, node)
                is_spare = known is not None and old.import_key == key and old.id != known.id
                self.tally.steps += [] if is_spare else [Step("retired", old.id)]
            give_way(self._call, naming.rivals, node)
            if naming is NAMELESS and variable.secret_name:
                self._reply.notes.append(nameless_note(self._call, variable.name, node))
        elif has_changed and known:
            self._reply.unsure.append(self._call.classifier.masked(variable.name))
        elif has_changed:
            self._reply.notes.append(
                f"{self._call.classifier.masked(variable.name)} is already a secret's name, and its value "
                "was kept; import with --replace to store this file's"
            )
        self.tally.count(self._space.id + key, is_new, sealed=True)

    def _next_key(self, note: ScreenedNote, source: str) -> str:
        seen, place = self._reply.secrets_seen, self._place(source, note.screened.visible)
        seen[place] = seen.get(place, 0) + 1
        return self._ids.id_for("import", place, seen[place])

    def _place(self, source: str, stub: Content) -> str:
        return self._ids.id_for("import", source, stub.about, stub.text)
