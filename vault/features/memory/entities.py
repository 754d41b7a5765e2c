"""Entities, their observations and their relations.

Each is screened first, outside any transaction, and stored afterwards. A name or a type is stored in the
clear, so a credential in one is masked there. The whole label is then among `sealed_labels`, which the
caller must store with `store_note`, or the credential is lost.
"""

from dataclasses import dataclass

from vault.access.call import Call
from vault.features.memory.remember import ScreenedNote, screen_note
from vault.governance.classification.relations import named_credential
from vault.governance.classification.screening import Screened
from vault.model.graph import Content, Edge, Node, Space
from vault.model.vocabulary import NodeType
from vault.operations.memory import Note


@dataclass(frozen=True)
class ScreenedEntity:
    stub: Screened
    sealed_labels: list[ScreenedNote]


@dataclass(frozen=True)
class ScreenedRelation:
    source: str
    target: str
    type: str
    sealed_labels: list[ScreenedNote]
    named: Screened | None = None
    """An end that the relation shows to be a credential."""


def screen_entity(call: Call, name: str, kind: str | None) -> ScreenedEntity:
    screened = call.screen(Content(text=name.strip(), kind=kind), None, None, NodeType.ENTITY)
    labels = [name, kind] if kind else [name]
    sealed = _sealed(call, labels, [name]) if screened.secret else []
    if screened.secret and not sealed:
        sealed = [screen_note(call, Note(text=name, title=kind, about=[screened.visible.text]))]
    return ScreenedEntity(screened.stub_only(), sealed)


def screen_observation(call: Call, name: str, text: str) -> ScreenedNote:
    """Classifies an observation, for `store_note` to store."""
    return screen_note(call, Note(text=text, about=[name]))


def screen_relation(call: Call, source: str, target: str, relation_type: str) -> ScreenedRelation:
    visible_type = call.screen(Content(text=relation_type), None).visible.text
    call.require_plain(relationType=visible_type)
    source, target, named = screen_ends(call, source, relation_type, target)
    sealed = [
        *([note_of_end(named)] if named else []),
        *_sealed(call, [source], [source]),
        *_sealed(call, [target], [target]),
        *_sealed(call, [relation_type], [source, target]),
    ]
    return ScreenedRelation(source.strip(), target.strip(), visible_type, sealed, named)


def screen_ends(call: Call, source: str, relation_type: str, target: str) -> tuple[str, str, Screened | None]:
    """The ends, with one masked if the relation names it as a credential, and the secret that keeps it."""
    classifier = call.classifier
    content = named_credential(classifier.detector, source, relation_type, target)
    if content is None:
        return source, target, None
    content.about = [classifier.masked(end) for end in (source, target) if end != content.text]
    named = call.screen(content, None)
    if named.secret is None:
        return source, target, None
    source, target = (named.visible.text if end == content.text else end for end in (source, target))
    return source, target, named


def note_of_end(named: Screened) -> ScreenedNote:
    return ScreenedNote(Note.model_construct(text=named.visible.text), named)


def mask_entity(call: Call, space: Space, named: Screened | None) -> None:
    """Masks an entity that was stored before a relation showed its name to be a credential."""
    if named is None or named.secret is None:
        return
    for node in call.graph.nodes.named([space.id], named.secret.text):
        if node.type is NodeType.ENTITY and node.text == named.secret.text and call.gate.may_match(node):
            content = Content(**node.content_fields() | {"text": named.visible.text})
            call.write.replace(node, call.screen(content, None, node.level, NodeType.ENTITY))


def store_entity(call: Call, space: Space, entity: ScreenedEntity) -> tuple[Node, bool]:
    """Stores an entity, and says whether it is new."""
    return call.write.add(space, entity.stub, type=NodeType.ENTITY)


def store_relation(call: Call, space: Space, relation: ScreenedRelation, origin: str) -> tuple[Edge, bool]:
    """Stores a relation, and says whether it is new. An end that is missing becomes a placeholder."""
    mask_entity(call, space, relation.named)
    source = call.write.entity(space, relation.source, placeholder=True)
    target = call.write.entity(space, relation.target, placeholder=True)
    return call.write.link(source, target, relation.type, origin=origin)


def _sealed(call: Call, labels: list[str], about: list[str]) -> list[ScreenedNote]:
    return [
        screen_note(call, Note(text=label, about=about))
        for label in labels
        if call.screen(Content(text=label), None).secret
    ]
