"""Classifies an import's entries, outside any transaction, and says where credentials lie in the file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from vault.access.call import Call
from vault.errors import Rejected
from vault.features.memory import entities
from vault.features.memory.entities import ScreenedEntity, ScreenedRelation
from vault.features.memory.remember import ScreenedNote, screen_note
from vault.governance.classification.relations import named_credential
from vault.governance.classification.screening import Screened
from vault.model.approvals import Credential
from vault.model.graph import Content, variable_in
from vault.model.vocabulary import Level, NodeType
from vault.operations.importing import (
    EdgeEntry,
    EntityEntry,
    Entry,
    NodeEntry,
    NoteEntry,
    ObservationEntry,
    Plaintext,
    RelationEntry,
    VariableEntry,
)
from vault.operations.memory import Note
from vault.text.detection import Detector, labels_in, lead_in_label, mask

_LONGEST_PATH = 250
_OPENING = "opening"


@dataclass(frozen=True)
class ScreenedFact:
    note: ScreenedNote
    bare: list[Content]
    """What the facts that it takes the place of hold in the clear."""


@dataclass(frozen=True)
class ScreenedVariable:
    secret_name: str
    name: str
    note: ScreenedNote


@dataclass(frozen=True)
class ScreenedNode:
    entry: NodeEntry
    screened: Screened


ScreenedEntry = (
    ScreenedEntity
    | ScreenedFact
    | ScreenedNote
    | ScreenedRelation
    | ScreenedVariable
    | ScreenedNode
    | EdgeEntry
)


def screen_entry(call: Call, entry: Entry) -> ScreenedEntry:
    match entry:
        case EntityEntry():
            return entities.screen_entity(call, entry.name, entry.entity_type)
        case ObservationEntry():
            return entities.screen_observation(call, entry.name, entry.observation)
        case RelationEntry():
            return entities.screen_relation(call, entry.source, entry.target, entry.relation_type)
        case NoteEntry():
            note = _note(call, entry)
            return ScreenedFact(note, list(_bare(call, entry, note)))
        case VariableEntry():
            return _variable(call, entry)
        case NodeEntry():
            return ScreenedNode(entry, _node(call, entry))
        case EdgeEntry():
            call.require_plain(type=entry.type, origin=entry.origin)
            return entry


def plaintext_in(call: Call, entry: Entry, screened: ScreenedEntry | None) -> Iterator[Plaintext]:
    """Where an entry's credentials lie in the file. `screened` is None for one that was refused."""
    if isinstance(screened, EdgeEntry):
        return
    if isinstance(screened, ScreenedFact):
        screened = screened.note
    if isinstance(screened, ScreenedNote | ScreenedNode) and screened.screened.secret is None:
        return
    if isinstance(screened, ScreenedEntity | ScreenedRelation) and not screened.sealed_labels:
        return
    found = _credentials_in(call, entry)
    in_text = {credential.rule for credential in found if credential.field == "text"}
    for credential in found:
        line = entry.line
        if isinstance(entry, NoteEntry) and credential.field == "text":
            line += entry.text.count("\n", 0, credential.start)
        elif isinstance(entry, NoteEntry) and credential.rule not in in_text:
            line = entry.heading_line
        yield Plaintext(line=line, kind=credential.rule)
    if not found and isinstance(entry, NodeEntry) and _is_opened_secret(entry):
        yield Plaintext(line=entry.line, kind="secret")


def content_of(detector: Detector, entry: NoteEntry) -> Content:
    """An entry's content. A lead-in that names a credential joins the title, to say what the fact holds."""
    content = Content(**entry.model_dump())
    content.metadata |= {_OPENING: entry.opening} if entry.opening else {}
    if not (entry.lead_in and lead_in_label(entry.lead_in)):
        return content
    label = lead_in_label(mask(entry.lead_in, detector.scan(entry.lead_in)))
    if label and detector.scan(entry.text, labels_in(label)) != detector.scan(entry.text):
        content.title = f"{entry.title[-_LONGEST_PATH:]} > {label}" if entry.title else label
    return content


def _credentials_in(call: Call, entry: Entry) -> list[Credential]:
    classifier = call.classifier
    match entry:
        case NoteEntry():
            contents = [content_of(classifier.detector, entry)]
        case ObservationEntry():
            contents = [Content(text=entry.observation, about=[entry.name])]
        case EntityEntry():
            contents = [Content(text=entry.name, kind=entry.entity_type)]
        case RelationEntry():
            named = named_credential(classifier.detector, entry.source, entry.relation_type, entry.target)
            contents = [_words_of(entry), *([named] if named else [])]
        case _:
            contents = [_words_of(entry)]
    return [credential for content in contents for credential in classifier.scan(content).credentials()]


def _words_of(entry: Entry) -> Content:
    match entry:
        case NodeEntry():
            return Content(text=entry.label, **entry.model_dump())
        case VariableEntry():
            return Content(text=entry.variable, metadata={entry.variable: entry.value})
    first, *others = (value for _, value in entry if isinstance(value, str))
    return Content(text=first, about=others)


def _note(call: Call, entry: NoteEntry) -> ScreenedNote:
    """Screened first as it stood, since words in front of a value can keep it from being found."""
    content = content_of(call.classifier.detector, entry)
    note = Note.parse(content.model_dump(exclude={"kind", "sessions"}) | {"always": entry.always})
    item = screen_note(call, note)
    # A password that starts with `#` reads as a tag, which nothing would give away by itself.
    tags = [tag for tag in note.tags if tag not in note.text or tag in item.screened.visible.text]
    if tags != note.tags:
        item = screen_note(call, note := note.model_copy(update={"tags": tags}))
    if not entry.opening:
        return item
    visible = item.screened.visible
    metadata = dict(visible.metadata)
    whole = {"text": metadata.pop(_OPENING, "") + visible.text, "metadata": metadata}
    if item.screened.secret or item.screened.actions or item.screened.level is Level.SENSITIVE:
        return replace(item, screened=replace(item.screened, visible=visible.model_copy(update=whole)))
    return screen_note(call, Note.parse(note.model_dump(exclude_defaults=True) | whole))


def _bare(call: Call, entry: NoteEntry, item: ScreenedNote) -> Iterator[Content]:
    is_masked = bool(item.screened.secret or item.screened.actions)
    for bare in entry.bare:
        content = Content(text=bare.text, title=bare.title, about=[bare.about] if bare.about else [])
        yield content
        if is_masked:
            yield call.screen(content, None, None).visible


def _variable(call: Call, entry: VariableEntry) -> ScreenedVariable:
    title = f"{entry.variable} (from {entry.file_name})"
    note = Note.parse({"text": entry.value, "title": title, "level": Level.SECRET, "at": entry.modified_at})
    # With no credential marked in it, `run` lends the whole value, and not just a URL's password.
    whole = replace(screen_note(call, note).screened, credentials=[])
    # The name is stored in the clear, so it must be all there in the stub.
    return ScreenedVariable(variable_in(whole.visible.text) or "", entry.variable, ScreenedNote(note, whole))


def _is_opened_secret(entry: NodeEntry) -> bool:
    return entry.classification is Level.SECRET and not entry.sealed


def _node(call: Call, entry: NodeEntry) -> Screened:
    """Screened like any write, so a level in the file can be raised and never lowered."""
    content = _words_of(entry)
    call.require_plain(secret_name=entry.secret_name or "", host=entry.host or "")
    if not _is_opened_secret(entry):
        level = None if entry.sealed else entry.classification
        screened = call.screen(content, None, level, entry.type)
        if screened.secret and entry.type is not NodeType.FACT:
            raise Rejected("its name holds a credential; take it out")
        return screened
    if not entry.declared:
        stub_level = None if entry.stub_level is Level.SECRET else entry.stub_level
        screened = call.screen(content, None, stub_level, entry.type)
        if screened.secret:
            return screened
    content.title = content.title or "An imported secret"
    screened = call.screen(content, None, Level.SECRET, entry.type)
    return replace(screened, credentials=[]) if entry.verbatim else screened
