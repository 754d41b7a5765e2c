"""Takes a session in. Doing it again changes only what differs, and erases what no longer stands."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vault.access.call import Call
from vault.access.services import Services
from vault.crypto.keys import random_id
from vault.errors import Conflict, Invalid, NotFound
from vault.features.sessions.given import given_to
from vault.features.sessions.masks import masker, versions
from vault.features.sessions.parts import Said, packed, pieces, plain, said_in, said_of, whole_key
from vault.formats.checkout import find_checkout
from vault.governance.classification.paths import masked_paths
from vault.indexes.searchable import WORTH_A_VECTOR
from vault.indexes.sessions import erased_turns
from vault.model.caller import KEEPER
from vault.model.graph import BETWEEN_TURNS, Node, SessionHead, Space
from vault.model.sessions import SessionRecord
from vault.model.vocabulary import Level, Tier, strictest
from vault.operations.base import Done
from vault.operations.sessions import ImportSession, OneSession, StoredSession
from vault.text.passage import beginning

_PARTS_A_STEP = 25
_MOST_VECTORS = 8
_MOST_FILES = 500

Place = tuple[str | None, str]
"""A project, or else a folder."""


def session_id(services: Services, client: str, source_id: str) -> str:
    return services.graph.ids.id_for("session", client, source_id)


def capture_session(services: Services, record: SessionRecord) -> StoredSession:
    """Stores what the keeper read itself, in the project of its folder. Outside any transaction.

    Raises `Limit` once sessions have filled their quota, and `StaleScreening` if the rules change meanwhile.
    """
    own_id, folder = session_id(services, record.client, record.source_id), Path(record.folder or "")
    with services.db.reading():
        call = Call(services, KEEPER)
        known = call.graph.nodes.get(own_id)
    place: Place | None = None
    if not (known and known.head and known.head.captured):
        checkout = find_checkout(folder) if folder.is_absolute() and folder.is_dir() else None
        with call.db.transaction(durable=False):
            checkout = checkout or services.checkouts.detached_around(str(folder))
            if checkout:
                place = services.checkouts.recognise(call.author, checkout)[0], ""
            elif not known:
                place = None, str(folder.resolve() if folder.is_absolute() else folder)
    return _store(call, own_id, record, place, captured=True)


def import_session(call: Call, request: ImportSession) -> StoredSession:
    """Into the caller's project. It changes no session that was captured, or that the caller may not read."""
    record, caller = request.record, call.caller
    if not (caller.project_id or caller.folder):
        raise Invalid("a session needs a project or a folder; work in a git repository, or pass --project")
    call.gate.check_tier(Tier.EPISODIC)
    place = caller.project_id, "" if caller.project_id else caller.folder or ""
    own_id = session_id(call.services, record.client, record.source_id)
    with call.db.reading():
        known = call.graph.nodes.get(own_id)
        if known and not known.hidden and not call.gate.may_enter_sessions(call.graph.spaces[known.space]):
            own_id = call.graph.ids.id_for("session", own_id, *place)
            known = call.graph.nodes.get(own_id)
        if known and not known.hidden and not call.gate.may_read(known):
            return StoredSession(id=own_id, outcome="known")
    return _store(call, own_id, record, None if known else place, captured=False, dry_run=request.dry_run)


def readmit(call: Call, request: OneSession) -> Done:
    """Lets an erased session be taken in again."""
    if not (call.graph.nodes.was_purged(request.id) and erased_turns(call.db, request.id)):
        raise NotFound("no erased session has that id. One that is only forgotten needs `lockleaf undo`")
    call.write.undo_expiry(request.id)
    call.audit("unforgotten", None, memory=request.id)
    return Done()


def mask_again(call: Call, own_id: str) -> None:
    """Brings a whole session up to today's rules, inside a transaction."""
    nodes = [*call.graph.nodes.by_ids([own_id]), *call.graph.nodes.derived_from(own_id)]
    texts = [node.text.split(BETWEEN_TURNS) for node in nodes]
    masked = iter(call.classifier.masked_together([text for some in texts for text in some]))
    for node, some in zip(nodes, texts, strict=True):
        call.write.put_in_session(node, call.classifier.in_session([next(masked) for _ in some], node.level))


def _store(
    call: Call, own_id: str, record: SessionRecord, place: Place | None, captured: bool, dry_run: bool = False
) -> StoredSession:
    """A `place` of None leaves a known session where it is."""
    nodes = call.graph.nodes
    parent = session_id(call.services, record.client, record.forked_from) if record.forked_from else None
    with call.db.reading():
        old, parts, inherited = (
            nodes.get(own_id),
            nodes.derived_from(own_id),
            _inherited(call, own_id, parent),
        )
        if (old and old.hidden) or nodes.was_purged(own_id):
            return StoredSession(id=own_id, outcome="forgotten")
        project = place[0] if place else call.graph.spaces[old.space].project if old else None
        given = given_to(call, record, project)
    if old and old.head and old.head.captured and not captured:
        return StoredSession(id=own_id, outcome="known")
    said = said_of(call.graph.ids, record)
    labels = [record.client, record.source_id, record.branch or "", record.title]
    labels = [plain(label)[:1000] for label in (*labels, *record.files_changed[:_MOST_FILES])]
    stored = said_in(parts)
    clean = {each.text for each in stored}
    masked = call.classifier.masked_together([*labels, *(each.text for each in said)], clean)
    (client, source_id, branch, *heading), texts = masked[: len(labels)], masked[len(labels) :]
    own = [Said(s.turn, text) for s, text in zip(said, texts, strict=True) if s.turn.key not in inherited]
    if old and old.head:
        title, *files = old.text.split(BETWEEN_TURNS)
        others = [(old.head.branch or "", branch), (" ".join(files), " ".join(heading[1:]))]
        if mask := masker([*versions(stored, own), *others]):
            own = [Said(each.turn, mask(each.text)) for each in own]
            # A title may end within a value.
            branch, *heading = map(mask, [branch, _own_title(own, title), *heading[1:]])
    if not (own or old):
        return StoredSession(id=own_id, outcome="empty")
    if dry_run:
        return StoredSession(id=own_id, outcome="known" if old else "new")
    if len(own) < len(said):
        heading[0] = _own_title(own)
    facts = SessionHead(
        client=client,
        source_id=source_id,
        branch=branch or None,
        parent=parent,
        captured=captured,
        outside=record.outside,
        given=given,
    )
    last = datetime.fromtimestamp(max((each.turn.at for each in own), default=call.now.timestamp()), UTC)
    with call.db.transaction(durable=False):
        if (current := nodes.get(own_id)) is None and (old or nodes.was_purged(own_id)):
            return StoredSession(id=own_id, outcome="forgotten")
        head = _put_head(call, own_id, current, place, facts, heading, min(last, call.now))
    is_changed = _put_parts(call, head, parts, [piece for each in own for piece in pieces(each)])
    if is_changed:
        _trim_forks(call, head, {each.turn.key for each in said})
    outcome = "new" if old is None else "changed" if is_changed or head is not current else "known"
    return StoredSession.model_validate({"id": own_id, "outcome": outcome})


def _inherited(call: Call, own_id: str, parent: str | None) -> set[str]:
    """The keys of the turns that a fork replays, whether its forebears stand, are forgotten or are erased."""
    keys: set[str] = set()
    seen = {own_id}
    while parent and parent not in seen:
        seen.add(parent)
        keys.update(erased_turns(call.db, parent))
        keys.update(turn.key for part in call.graph.nodes.derived_from(parent) for turn in part.turns)
        node = call.graph.nodes.get(parent)
        parent = node.head.parent if node and node.head else None
    return keys


def _put_head(
    call: Call,
    own_id: str,
    old: Node | None,
    place: Place | None,
    facts: SessionHead,
    heading: Sequence[str],
    at: datetime,
) -> Node:
    """What guards a session only ever grows."""
    before = old.head if old and old.head else facts.model_copy(update={"given": []})
    if before.captured and not facts.captured:
        raise Conflict("that session has just been captured, so there is no need to import it")
    given = [node for node in call.graph.nodes.by_ids({*before.given, *facts.given}) if not node.session_id]
    facts.outside |= before.outside
    facts.given = sorted({*before.given, *(node.id for node in given)})
    facts.sensitive = before.sensitive | {
        n.id: (n.space, n.read_level.value, n.tier.value, n.author)
        for n in given
        if n.read_level is Level.SENSITIVE
    }
    level = strictest(
        old.level if old else Level.NORMAL, Level.SENSITIVE if facts.sensitive else Level.NORMAL
    )
    head = call.write.put_in_session(
        old,
        call.classifier.in_session(heading, level),
        id=own_id,
        space=_space(call, place).id if place else old and old.space,
        author=facts.client,
        tier=Tier.EPISODIC,
        head=facts,
        at=at if old is None or at < call.now else old.at,
        used_at=call.now,
    )
    if old is None:
        call.services.quota.require_for_sessions()
        call.audit("session_stored", head, client=facts.client)
        call.news.captured(head)
    return head


def _space(call: Call, place: Place) -> Space:
    project, folder = place
    space_id = call.graph.ids.id_for("sessions", project, folder)
    name = masked_paths(call.classifier, folder) or "sessions"
    space = Space(
        id=space_id, kind="sessions", project=project, name=name, created_at=call.now, creator="keeper"
    )
    author = replace(call.author, is_local=True)
    return call.graph.spaces.get(space_id) or call.graph.spaces.add(author, space_id, space)


def _put_parts(call: Call, head: Node, parts: list[Node], said: list[Said]) -> bool:
    """Erases first, so that a full quota keeps nothing that should go. True if anything changed."""
    missing = {each.turn.key: each for each in said}
    outdated, vectors = [], 0
    for part in parts:
        held = said_in([part])
        standing = [missing.pop(each.turn.key) for each in held if each.turn.key in missing]
        vectors += part.importance == WORTH_A_VECTOR
        if part.space != head.space or [each.text for each in standing] != [each.text for each in held]:
            # A part keeps its speaker, though a conclusion may have turned out to be none.
            outdated.append(
                (part, [Said(s.turn._replace(speaker=held[0].turn.speaker), s.text) for s in standing])
            )
    for start in range(0, len(outdated), _PARTS_A_STEP):
        with call.db.transaction():
            for part, standing in outdated[start : start + _PARTS_A_STEP]:
                for current in call.graph.nodes.by_keys([part.key]):
                    if standing:
                        _put_part(call, head, current, standing)
                    else:
                        call.write.purge(current, "replaced")
    new, count = packed(missing.values()), len(parts)
    for start in range(0, len(new), _PARTS_A_STEP):
        call.background.give_way()
        with call.db.transaction(durable=False):
            if len(call.graph.nodes.keys_with("derived_from", head.id, [head.space])) > count + start or (
                call.graph.nodes.was_purged(head.id)
            ):
                raise Conflict("that session changed while it was stored; try again")
            for some, is_gist in new[start : start + _PARTS_A_STEP]:
                vectors += is_gist
                _put_part(call, head, None, some, is_gist and vectors <= _MOST_VECTORS)
            call.services.quota.require_for_sessions()
    return bool(outdated or new)


def _put_part(call: Call, head: Node, old: Node | None, said: list[Said], is_embedded: bool = False) -> None:
    call.write.put_in_session(
        old,
        call.classifier.in_session([each.text for each in said]),
        id=old.id if old else random_id(),
        space=head.space,
        author=head.author,
        tier=head.tier,
        derived_from=[head.id],
        turns=[each.turn for each in said],
        at=datetime.fromtimestamp(said[-1].turn.at, UTC),
        importance=old.importance if old else WORTH_A_VECTOR if is_embedded else 0.5,
    )


def _trim_forks(call: Call, head: Node, keys: set[str]) -> None:
    """A fork that was read before its parent gives up the turns that it replays."""
    nodes = call.graph.nodes
    with call.db.reading():
        forks = [
            (f, nodes.derived_from(f.id))
            for f in nodes.by_keys(nodes.keys_with("parent", head.id, [head.space]))
        ]
    for fork, parts in forks:
        if fork.id != head.id and fork.head and head.head and (head.head.captured or not fork.head.captured):
            own = [each for each in said_in(parts) if whole_key(each.turn.key) not in keys]
            if _put_parts(call, fork, parts, own):
                with call.db.transaction():
                    for current in nodes.by_keys([fork.key]):
                        heading = [_own_title(own), *current.text.split(BETWEEN_TURNS)[1:]]
                        call.write.put_in_session(current, call.classifier.in_session(heading, current.level))


def _own_title(own: list[Said], otherwise: str = "A fork") -> str:
    """Its client's title for a fork may be made of the parent's words."""
    return next((beginning(each.text, 100) for each in own if each.turn.speaker == "person"), otherwise)
