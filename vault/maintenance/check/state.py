"""The log against the state: each node, edge and record must be what its changes add up to."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from vault.access.call import Call
from vault.graph import stored_rows
from vault.graph.edges import Edges
from vault.graph.kinds import KINDS
from vault.graph.merge import fields_of, fold
from vault.graph.nodes import Nodes
from vault.maintenance.sync.state import bring_up_to_date
from vault.model.graph import Node
from vault.storage.changes import Change, ChangeLog, Fields, Kind
from vault.storage.database import Database

_SUBJECTS_A_STEP = 100
_ONLY_LOGGED = ("expiry", "policy")
_SESSIONS = ("space", "sessions")

Subject = tuple[Kind, str]


def disagreements(db: Database, pause: Callable[[], None]) -> list[Subject]:
    found = stored_rows.unlogged_subjects(db)
    waiting = set(db.column("SELECT subject FROM sync_waiting"))
    for history in _histories(db, pause):
        kind, subject = history[0].kind, history[0].subject
        if kind not in _ONLY_LOGGED and subject not in waiting and not _agrees(db, kind, subject, history):
            found.append((kind, subject))
    return sorted(found, key=lambda each: list(KINDS).index(each[0]))


def _histories(db: Database, pause: Callable[[], None]) -> Iterator[list[Change]]:
    log, last = ChangeLog(db), ""
    while subjects := log.subjects_after(last, _SUBJECTS_A_STEP):
        changes = sorted(log.of(subjects), key=attrgetter("subject"))
        yield from (list(history) for _, history in groupby(changes, attrgetter("subject")))
        last = subjects[-1]
        pause()


def _agrees(db: Database, kind: Kind, subject: str, history: list[Change]) -> bool:
    try:
        logged, stored = fold(history), _stored(db, kind, subject)
        if kind == "node":
            nodes = Nodes(db)
            if nodes.was_purged(subject) != _is_purged(history) or not nodes.columns_match_body(subject):
                return False
        return stored == (logged and _spelled(kind, logged))
    except ValueError:
        return False


def _is_purged(history: list[Change]) -> bool:
    return any(change.action == "purge" for change in history)


def _spelled(kind: Kind, fields: Fields) -> Fields:
    """With the defaults left out, as the log may or may not have them."""
    model = KINDS[kind].model
    return fields_of(model.model_validate(fields)) if model else fields


def _stored(db: Database, kind: Kind, subject: str) -> Fields | None:
    if kind == "edge":
        edge = Edges(db).get(subject)
        return fields_of(edge) if edge else None
    body = stored_rows.body_of(db, kind, subject)
    return None if body is None else _spelled(kind, json.loads(body))


def rebuild(call: Call, kind: Kind, subject: str) -> None:
    """Makes a subject's row agree with the log. A row that the log lacks is logged, so none is lost."""
    graph, db = call.graph, call.db
    history = graph.log.of([subject])
    logged = fold(history)
    if kind == "node" and logged is None and (_is_purged(history) or graph.nodes.was_purged(subject)):
        call.write.finish_purge(subject)
    elif logged is None:
        if stored := _stored(db, kind, subject):
            is_local = "head" in stored or "turns" in stored or (kind, stored.get("kind")) == _SESSIONS
            graph.log.append(replace(call.author, is_local=is_local), kind, subject, "add", stored)
    else:
        if kind == "node":
            call.write.repair_row(Node.model_validate(logged))
        bring_up_to_date(call, kind, subject, history)
        if kind == "node" and (node := graph.nodes.get(subject)):
            call.indexes.semantic.embed_again(node.key)
