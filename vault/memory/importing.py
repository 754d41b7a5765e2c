"""Storing one batch of an import. An entry that is refused is a problem, and the rest are kept.

A secret is known again by where it stood (file, entity, stub and occurrence), never by its value:
otherwise an import could be used to test guesses.
"""

from vault.call import Call
from vault.errors import Invalid, Limit, Rejected
from vault.governance.scope import store_to_write
from vault.memory import entities
from vault.memory.entities import ScreenedEntity, ScreenedRelation
from vault.memory.remember import ScreenedNote, store_note
from vault.model.graph import Space
from vault.operations.importing import (
    EntityEntry,
    Entry,
    ImportReply,
    ImportRequest,
    ObservationEntry,
    Problem,
)

ORIGIN = "import"

ScreenedEntry = ScreenedEntity | ScreenedNote | ScreenedRelation


def import_batch(call: Call, request: ImportRequest) -> ImportReply:
    reply = ImportReply(secrets_seen=request.secrets_seen)
    screened = []
    for entry in request.entries:
        try:
            screened.append(_screen(call, entry))
        except (Invalid, Limit, Rejected) as refusal:
            reply.problems.append(Problem(line=entry.line, message=f"{_part(entry)}: {refusal.message}"))
    if screened:
        with call.db.transaction():
            batch = _Batch(call, store_to_write(call, request), request.source, reply)
            for item in screened:
                batch.store(item)
    return reply


def _screen(call: Call, entry: Entry) -> ScreenedEntry:
    if isinstance(entry, EntityEntry):
        return entities.screen_entity(call, entry.name, entry.entity_type)
    if isinstance(entry, ObservationEntry):
        return entities.screen_observation(call, entry.name, entry.observation)
    return entities.screen_relation(call, entry.source, entry.target, entry.relation_type)


def _part(entry: Entry) -> str:
    if isinstance(entry, EntityEntry):
        return "the entity"
    return "an observation" if isinstance(entry, ObservationEntry) else "the relation"


class _Batch:
    def __init__(self, call: Call, space: Space, source: str, reply: ImportReply) -> None:
        self._call = call
        self._graph = call.engine.graph
        self._space = space
        self._source = source
        self._reply = reply

    def store(self, item: ScreenedEntry) -> None:
        if isinstance(item, ScreenedNote):
            self._store_note(item)
            return
        if isinstance(item, ScreenedEntity):
            self._count(entities.store_entity(self._call, self._space, item)[1])
        else:
            self._count(entities.store_relation(self._call, self._space, item, ORIGIN)[1])
        for label in item.sealed_labels:
            self._store_note(label)

    def _store_note(self, note: ScreenedNote) -> None:
        if note.screened.secret is None:
            self._count(store_note(self._call, self._space, note)[1])
            return
        key = self._next_key(note)
        known = self._graph.nodes.by_keys(self._graph.nodes.keys_with("import", key, [self._space.id]))
        is_new = not any(map(self._call.gate.may_read, known))
        if is_new:
            store_note(self._call, self._space, note, import_key=key)
            self._reply.sealed += 1
        self._count(is_new)

    def _next_key(self, note: ScreenedNote) -> str:
        stub, seen = note.screened.visible, self._reply.secrets_seen
        place = self._graph.ids.id_for("import", self._source, stub.about, stub.text)
        seen[place] = seen.get(place, 0) + 1
        return self._graph.ids.id_for("import", place, seen[place])

    def _count(self, is_new: bool) -> None:
        if is_new:
            self._reply.imported += 1
        else:
            self._reply.duplicates += 1
