"""Storing memories, all or none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from vault.access.call import Call
from vault.access.scope import check_write, store_to_write
from vault.access.writer import Addition
from vault.errors import Conflict, Invalid, VaultError
from vault.features.memory.durability import durability_warnings, is_current
from vault.features.memory.mentions import link_mentions
from vault.features.memory.named import as_new_value, check_heir, inherited, is_bare_value
from vault.features.memory.similar import add_similar, embed_ahead
from vault.features.memory.skills import one_try, record_outcome, skill_by_id, skill_reported_on
from vault.features.projects.notes import write_notes
from vault.features.rules.writing import own_rules, rule_warnings, take_over, with_rule_fields
from vault.governance.classification.screening import Screened
from vault.graph.identity import Identity
from vault.model.graph import ABOUT, FOLLOWS, SUPERSEDES, Branch, Content, Node, Space
from vault.model.skills import STEPS, record_of
from vault.model.times import first_moment
from vault.model.vocabulary import NodeType, Tier
from vault.operations.memory import Note, NoteFields, RememberReply, RememberRequest, Stored

_CORRECTABLE = ("text", "title", "tags", "metadata", "paths")


@dataclass(frozen=True)
class ScreenedNote:
    note: Note
    screened: Screened
    branch: Branch | None = None


def remember(call: Call, request: RememberRequest) -> RememberReply:
    if request.id is not None and request.supersedes is not None:
        with call.db.transaction():
            kept = settle(call, request.id, request.supersedes)
            kept = take_over(call, call.gate.find(request.supersedes), kept)
        return RememberReply(**dict(_receipt(rule_warnings(call, kept), kept, is_new=False)))
    if request.id is not None:
        with call.db.transaction():
            skill = record_outcome(call, skill_by_id(call, request.id, request.text), request.outcome)
        return RememberReply(**dict(_receipt([], skill, is_new=False)))
    # Scanning is the slow part, so it is done before the database is taken.
    notes = []
    for number, note in enumerate(request.notes()):
        try:
            notes.append(replace(_screen(call, with_rule_fields(call, note)), branch=call.marks.own_branch))
        except VaultError as error:
            raise type(error)(f"items[{number}]: {error.message}") if request.items else error from None
    ahead = embed_ahead(call, [item.screened.visible for item in notes])
    with call.db.transaction(), call.write.batch():
        space = store_to_write(call, request)
        stored, nodes = [], []
        for item, (node, is_new) in zip(notes, _take_all(call, request, notes, space), strict=True):
            nodes.append(node)
            warnings = [*item.screened.warnings, *durability_warnings(call, node), *rule_warnings(call, node)]
            stored.append(_receipt(warnings, node, is_new))
    stored[0].warnings += write_notes(call, request)
    add_similar(call, list(zip(nodes, stored, strict=True)), ahead)
    reply = RememberReply(items=stored) if request.items else RememberReply(**dict(stored[0]))
    reply.vectors_pending = call.indexes.semantic.is_put_off(node.key for node in nodes)
    reply.to_confirm = own_rules(call, nodes)
    return reply


def _screen(call: Call, note: Note) -> ScreenedNote:
    value = as_new_value(call, note)
    item = screen_note(call, value or note)
    if value and is_bare_value(value.text):
        return replace(item, screened=replace(item.screened, credentials=[]))
    return item


def screen_note(call: Call, note: Note) -> ScreenedNote:
    if note.steps or note.outcome:
        note = _as_skill(note)
    content = Content(
        text=note.text,
        title=note.title,
        about=_distinct(note.about),
        tags=_distinct(note.tags),
        sessions=[note.session] if note.session else [],
        metadata=note.metadata,
        paths=note.paths,
    )
    return ScreenedNote(note, call.screen(content, None, note.level))


def store_note(
    call: Call,
    space: Space,
    item: ScreenedNote,
    import_key: str | None = None,
    identity: Identity | None = None,
    naming: dict[str, object] | None = None,
) -> tuple[Node, bool]:
    """Stores a screened note, and says whether the memory is new."""
    note, visible = item.note, item.screened.visible
    corrected = call.gate.find(note.supersedes) if note.supersedes else None
    nodes = call.graph.nodes
    previous = nodes.latest_with("session", visible.sessions[0], space.id) if visible.sessions else None
    apart_from = corrected.id if corrected and _differs(item, corrected) else None
    if naming is None:
        naming = inherited(call, corrected, space) if corrected and item.screened.secret else {}
    fields = _fields(call, space, item) | naming | {"import_key": import_key}
    addition = Addition(item.screened, fields, identity, apart_from)
    [(node, is_new)] = call.write.add_all(space, [addition])
    if is_new:
        _link_names(call, space, node)
        if previous is not None:
            call.write.link(node, previous, FOLLOWS)
    if corrected is not None:
        supersede(call, corrected, node)
    return node, is_new


def _fields(call: Call, space: Space, item: ScreenedNote) -> dict[str, object]:
    note = item.note
    return {
        "branch": item.branch if space.project in call.caller.project_ids else None,
        "tier": note.tier,
        "importance": note.importance,
        "always": note.always,
        "at": note.at and first_moment(note.at, call.zone),
        "ttl_at": call.now + note.ttl if note.ttl else None,
        **one_try(note.outcome),
    }


def _link_names(call: Call, space: Space, node: Node) -> None:
    for name in node.about:
        call.write.link(node, call.write.entity(space, name, level=node.read_level), ABOUT)
    link_mentions(call, space, node)


def _differs(correction: ScreenedNote, old: Node) -> bool:
    """A repeat only ever adds, so a correction with the same words must not count as one."""
    visible, ends_a_rule = correction.screened.visible, old.always and not correction.note.always
    return ends_a_rule or any(getattr(visible, name) != getattr(old, name) for name in _CORRECTABLE)


def _as_skill(note: Note) -> Note:
    if "tier" in note.model_fields_set and note.tier is not Tier.PROCEDURAL:
        raise Invalid("tier: steps and outcome belong to a skill; use tier procedural, or leave them out")
    metadata = note.metadata | {STEPS: note.steps} if note.steps else note.metadata
    checked = NoteFields.parse({"metadata": metadata})
    return note.model_copy(update={"tier": Tier.PROCEDURAL, "metadata": checked.metadata})


def _take_all(
    call: Call, request: RememberRequest, items: list[ScreenedNote], space: Space
) -> Iterator[tuple[Node, bool]]:
    for in_turn, group in groupby(items, key=_depends_on_earlier):
        if in_turn:
            yield from (_take(call, request, item, space) for item in group)
            continue
        additions = [Addition(item.screened, _fields(call, space, item)) for item in group]
        for node, is_new in call.write.add_all(space, additions):
            if is_new:
                _link_names(call, space, node)
            yield node, is_new


def _depends_on_earlier(item: ScreenedNote) -> bool:
    """Whether what becomes of it, or its warning, depends on which memories are stored by its turn."""
    note, visible = item.note, item.screened.visible
    return bool(note.supersedes or note.outcome or visible.sessions) or any(map(is_current, visible.about))


def _take(call: Call, request: RememberRequest, item: ScreenedNote, default: Space) -> tuple[Node, bool]:
    if skill := skill_reported_on(call, request, item.note, default):
        return record_outcome(call, skill, item.note.outcome), False
    return store_note(call, _home_of(call, request, item, default), item)


def _home_of(call: Call, request: RememberRequest, item: ScreenedNote, default: Space) -> Space:
    """A correction goes where the memory that it corrects is, unless the caller says otherwise."""
    if item.note.supersedes is None or request.location or request.context or request.space:
        return default
    space_id = call.gate.find(item.note.supersedes).space
    return store_to_write(call, request.model_copy(update={"space": space_id}))


def settle(call: Call, new_id: str, old_id: str) -> Node:
    """Makes a memory that is already stored the correction of another."""
    new, old = call.gate.find(new_id), call.gate.find(old_id)
    call.gate.check(new)
    home = call.graph.spaces[new.space]
    if new.id == old.id or new.type is not NodeType.FACT or new.slot or home.kind != "store":
        raise Invalid("id: must be the memory that holds now, and supersedes another one that it replaces")
    if new.superseded_by is not None:
        raise Conflict(f"id: that memory was itself corrected by {new.superseded_by}; give that one")
    call.gate.check_writable(home)
    call.gate.check(old)
    check_heir(old, new)
    check_write(call, home, new.id)
    supersede(call, old, new)
    return new


def supersede(call: Call, old: Node, new: Node) -> None:
    call.gate.check(old)
    if new.id in (old.id, old.superseded_by):
        return
    if old.superseded_by is not None:
        raise Conflict(
            f"supersedes: that memory was already corrected by {old.superseded_by}; correct that one"
        )
    home, destination = (call.graph.spaces[node.space] for node in (old, new))
    call.gate.check_writable(home)
    # Any other move would take the memory from readers who can't see its correction.
    moves_to_global = home.kind == "store" and home.project is not None and destination.project is None
    if home.id not in call.graph.one_store(destination) and not moves_to_global:
        raise Conflict("supersedes: that memory is in another store; leave out location and context")
    check_write(call, home, old.id)
    call.write.update(old, "superseded", superseded_by=new.id, superseded_at=new.happened_at)
    call.write.link(new, old, SUPERSEDES)


def _receipt(warnings: list[str], node: Node, is_new: bool) -> Stored:
    return Stored(
        id=node.id,
        level=node.level,
        status="stored" if is_new else "duplicate",
        expires_at=node.expires_at,
        warnings=warnings,
        record=record_of(node),
    )


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in names))
