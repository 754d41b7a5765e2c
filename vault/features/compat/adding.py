"""Adding entities, observations and relations, all or none. Words are kept exactly, spaces included.

Scanning is the slow part, so it is done before the database is taken.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from vault.access.call import Call
from vault.errors import NotFound
from vault.features.compat.entity_graph import ORIGIN, Entity
from vault.features.compat.lookup import as_stored, open_to_write
from vault.features.memory.durability import durability_warnings
from vault.features.memory.entities import mask_entity, note_of_end, screen_ends
from vault.features.memory.remember import ScreenedNote, store_note
from vault.features.projects.notes import write_notes
from vault.governance.classification.screening import Screened
from vault.model.graph import ABOUT, Content, Node, Space
from vault.model.peers import PeerEntity, PeerRelation
from vault.model.vocabulary import NodeType
from vault.operations.base import Scoped
from vault.operations.compat import (
    Added,
    Created,
    CreateRequest,
    NewEntity,
    Observed,
    ObserveRequest,
    Related,
    Relation,
    RelationsRequest,
)
from vault.operations.memory import Note
from vault.text.passage import beginning

_MOST_WARNINGS = 20


@dataclass(frozen=True)
class _Entity:
    stub: Screened
    notes: list[ScreenedNote]
    is_masked: bool
    """Another name may have the same stub, so one that is there already is no reason to skip this."""


def create_entities(call: Call, request: CreateRequest) -> Created:
    screened = [_screen_entity(call, new) for new in request.entities]
    with call.db.transaction(), call.write.batch():
        space, view = open_to_write(call, request)
        adder = _Adder(call, request)
        known = view.subjects_saying(_texts_by_name((new.stub.visible.text, new.notes) for new in screened))
        created: dict[str, PeerEntity] = {}
        for new in screened:
            name = new.stub.visible.text
            subject = known.get(name)
            if subject is None or subject.kind is None:
                node = call.write.add(space, new.stub, type=NodeType.ENTITY)[0]
                subject = known[name] = Entity([node], subject.facts if subject else [])
            elif name not in created and not new.is_masked:
                continue
            receipt = PeerEntity(name=name, entity_type=subject.kind or "", observations=[])
            created.setdefault(name, receipt).observations += adder.observe(subject, new.notes)
        return Created(entities=list(created.values()), warnings=adder.warnings())


def add_observations(call: Call, request: ObserveRequest) -> Observed:
    names = [as_stored(call, addition.name) for addition in request.observations]
    notes = [
        _screen_notes(call, [name], addition.contents)
        for name, addition in zip(names, request.observations, strict=True)
    ]
    with call.db.transaction(), call.write.batch():
        view = open_to_write(call, request)[1]
        adder = _Adder(call, request)
        known = view.subjects_saying(_texts_by_name(zip(names, notes, strict=True)))
        for name in names:
            if name not in known:
                raise NotFound(f"Entity with name {call.classifier.masked(name)} not found")
        results = [
            Added(name=name, added=adder.observe(known[name], its_notes))
            for name, its_notes in zip(names, notes, strict=True)
        ]
        return Observed(results=results, warnings=adder.warnings())


def create_relations(call: Call, request: RelationsRequest) -> Related:
    screened = [_screen_relation(call, relation) for relation in request.relations]
    with call.db.transaction(), call.write.batch():
        space, view = open_to_write(call, request)
        adder = _Adder(call, request)
        known = {link.triple for link in view.links(view.named(new.source for new, *_ in screened))}
        created = []
        for new, sealed_labels, named in screened:
            mask_entity(call, space, named)
            if (triple := (new.source, new.target, new.relation_type)) not in known:
                known.add(triple)
                source, target = (call.write.entity(space, name, placeholder=True) for name in triple[:2])
                call.write.link(source, target, new.relation_type, origin=ORIGIN)
                created.append(new)
            for label in sealed_labels:
                adder.store(space, label)
        return Related(relations=created, warnings=adder.warnings())


class _Adder:
    def __init__(self, call: Call, scope: Scoped) -> None:
        self._call = call
        self._warnings: dict[str, None] = dict.fromkeys(write_notes(call, scope))

    def observe(self, subject: Entity, notes: list[ScreenedNote]) -> list[str]:
        """Returns what was added. A secret always is, since secrets are never compared by value."""
        call, entity = self._call, subject.nodes[0]
        space = call.graph.spaces[entity.space]
        texts = {fact.text for fact in call.gate.visible(subject.facts)}
        gists = {tuple(text.split()) for text in texts}
        added = []
        for note in notes:
            text = note.screened.visible.text
            if text in texts and note.screened.secret is None:
                continue
            # `remember` takes words that differ only in their spacing for a repeat. These servers do not.
            identity = ("spaced", text, entity.text) if tuple(text.split()) in gists else None
            fact = self.store(space, note, identity)
            # A fact that is here already may hang on an earlier entity of this name.
            call.write.link(fact, entity, ABOUT)
            subject.facts.append(fact)
            texts.add(text)
            gists.add(tuple(text.split()))
            added.append(text)
        return added

    def store(self, space: Space, note: ScreenedNote, identity: tuple[str, ...] | None = None) -> Node:
        note = replace(note, branch=self._call.marks.own_branch)
        fact = store_note(self._call, space, note, identity=identity)[0]
        for warning in (*note.screened.warnings, *durability_warnings(self._call, fact)):
            is_about_the_entity = warning.startswith("overgrown")
            self._warnings[warning if is_about_the_entity else f"{warning} ({_label(fact)})"] = None
        return fact

    def warnings(self) -> list[str]:
        more = len(self._warnings) - _MOST_WARNINGS
        return [*list(self._warnings)[:_MOST_WARNINGS], *([f"And {more} more."] if more > 0 else [])]


def _texts_by_name(additions: Iterable[tuple[str, list[ScreenedNote]]]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for name, notes in additions:
        texts.setdefault(name, []).extend(note.screened.visible.text for note in notes)
    return texts


def _label(fact: Node) -> str:
    return f'id {fact.id}, "{beginning(fact.text, 60)}{"…" if len(fact.text) > 60 else ""}"'


def _screen_entity(call: Call, new: NewEntity) -> _Entity:
    screened = call.screen(Content(text=new.name, kind=new.entity_type), None, None, NodeType.ENTITY)
    name = screened.visible.text
    labels = _sealed(call, [name], [new.name, new.entity_type]) if screened.secret else []
    if screened.secret and not labels:
        whole = call.screen(Content(text=new.name, title=new.entity_type, about=[name]), None)
        labels = [note_of_end(whole)]
    notes = [*_screen_notes(call, [name], new.observations), *labels]
    return _Entity(screened.stub_only(), notes, name != new.name)


def _screen_relation(
    call: Call, relation: Relation
) -> tuple[PeerRelation, list[ScreenedNote], Screened | None]:
    """A label's credential is masked there, and the whole label is kept as a secret about the source."""
    source, target, named = screen_ends(call, relation.source, relation.relation_type, relation.target)
    labels = [source, target, relation.relation_type]
    source, target, kind = shown = [call.screen(Content(text=label), None).visible.text for label in labels]
    call.require_plain(relationType=kind)
    sealed = _sealed(call, [source], labels) if shown != labels else []
    sealed += [note_of_end(named)] if named else []
    return PeerRelation(source=source, target=target, relation_type=kind), sealed, named


def _sealed(call: Call, about: list[str], labels: list[str]) -> list[ScreenedNote]:
    return [note for note in _screen_notes(call, about, labels) if note.screened.secret]


def _screen_notes(call: Call, about: list[str], texts: Iterable[str]) -> list[ScreenedNote]:
    return [
        ScreenedNote(Note.model_construct(text=text), call.screen(Content(text=text, about=about), None))
        for text in dict.fromkeys(texts)
    ]
