"""Storing one batch of an import. An entry that is refused is a problem, and the rest are kept.

A secret is known again by where it stood (file, entity, stub and occurrence), never by its value:
otherwise an import could be used to test guesses.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from vault.access.call import Call
from vault.access.scope import WriteNeedsApproval, store_to_write, stores_written_to
from vault.errors import Invalid, Limit, Rejected
from vault.features.importing.exported import Restorer
from vault.features.importing.screening import (
    ScreenedEntry,
    ScreenedNode,
    ScreenedVariable,
    plaintext_in,
    screen_entry,
)
from vault.features.importing.tally import Tally
from vault.features.memory import entities
from vault.features.memory.entities import ScreenedEntity, ScreenedRelation
from vault.features.memory.remember import ScreenedNote, store_note, supersede
from vault.features.projects.notes import write_notes
from vault.model.graph import Space
from vault.operations import importing
from vault.operations.importing import EdgeEntry, ImportReply, ImportRequest, Problem

ORIGIN = "import"

_PARTS = {
    importing.EntityEntry: "the entity",
    importing.ObservationEntry: "an observation",
    importing.RelationEntry: "the relation",
    importing.VariableEntry: "the variable",
    EdgeEntry: "the link",
}


class _Rehearsed(Exception):
    """Rolls a dry run back."""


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
    with suppress(_Rehearsed), call.db.transaction():
        batch = _Batch(call, request, reply)
        for item in screened:
            batch.store(item)
        if request.dry_run:
            raise _Rehearsed
    return reply


class _Batch:
    def __init__(self, call: Call, request: ImportRequest, reply: ImportReply) -> None:
        self._call = call
        self._ids = call.graph.ids
        self._request = request
        self._reply = reply
        self._tally = Tally(call, request, reply)
        self._restorer = Restorer(call, self._tally, reply.ids, request.dry_run)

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
                self._tally.count(node.id, is_new)
            case ScreenedRelation():
                edge, is_new = entities.store_relation(self._call, self._space, item, ORIGIN)
                self._tally.count(edge.id, is_new)
        if isinstance(item, ScreenedEntity | ScreenedRelation):
            for label in item.sealed_labels:
                self._store_note(label)

    def _store_note(self, note: ScreenedNote) -> None:
        key = self._next_key(note) if note.screened.secret else None
        if key and self._tally.imported_as(key, self._space):
            self._tally.count(key, is_new=False)
            return
        node, is_new = store_note(self._call, self._space, note, import_key=key)
        self._tally.count(self._space.id + key if key else node.id, is_new, sealed=node.sealed)
        self._tally.note_names(node)

    def _store_variable(self, variable: ScreenedVariable) -> None:
        """Its `at` is the file's modification time, which tells that the value may be another."""
        key, item = self._ids.id_for("import", "variable", self._request.source, variable.name), variable.note
        known = self._tally.imported_as(key, self._space)
        has_changed = known is not None and known.at != item.note.at
        is_new = known is None or (has_changed and self._request.replace)
        if known and is_new and known.superseded_by is None:
            item = replace(item, note=item.note.model_copy(update={"supersedes": known.id}))
        if is_new:
            node, _ = store_note(self._call, self._space, item, import_key=key)
            # Each replica that imported the file has made a copy of its own.
            for copy in self._tally.copies(key, self._space):
                if copy.id != node.id and copy.superseded_by is None:
                    supersede(self._call, copy, node)
        elif has_changed:
            self._reply.unsure.append(self._call.classifier.masked(variable.name))
        self._tally.count(self._space.id + key, is_new, sealed=True)

    def _next_key(self, note: ScreenedNote) -> str:
        stub, seen = note.screened.visible, self._reply.secrets_seen
        place = self._ids.id_for("import", self._request.source, stub.about, stub.text)
        seen[place] = seen.get(place, 0) + 1
        return self._ids.id_for("import", place, seen[place])
