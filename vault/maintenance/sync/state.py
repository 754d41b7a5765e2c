"""Makes the tables agree with the log, once a subject has gained a change from elsewhere."""

from datetime import UTC, datetime

from vault.access.call import Call
from vault.governance.policy.store import SUBJECT as POLICY
from vault.graph.kinds import KINDS
from vault.graph.merge import fold
from vault.maintenance.sync import cascades as cascades
from vault.maintenance.sync import graph_uses
from vault.model.events import EventType
from vault.model.graph import Edge, Node
from vault.storage.changes import Change, Fields, Kind

_NOT_THEIRS = {name: field.default for name, field in Node.model_fields.items() if field.exclude}
"""This replica's own fields, which no change may set."""


def validate(kind: Kind, subject: str, history: list[Change]) -> None:
    """Raises `ValueError` for changes that add up to nonsense."""
    if (kind == "policy") != (subject == POLICY):
        raise ValueError("the change is about something else")
    if (model := KINDS[kind].model) and (fields := fold(history)) is not None:
        model.model_validate(fields, extra="forbid")
        if fields["id"] != subject or any(change.kind != kind for change in history):
            raise ValueError("the change is about something else")


def bring_up_to_date(
    call: Call, kind: Kind, subject: str, history: list[Change], used_at: float | None = None
) -> None:
    """Saves what a subject's changes add up to. If it needs another subject, `settle_waiting` does."""
    if kind == "policy":
        call.governance.policies.reload()
        call.audit("policy_changed", None, replica=history[-1].replica)
        call.publish(EventType.POLICY_CHANGED, None)
        return
    if (fields := fold(history)) is None:
        return
    is_ready = True
    if kind == "node":
        is_ready = _put_node(call, fields, used_at or max(change.at for change in history).timestamp())
    elif kind == "edge":
        is_ready = call.write.apply_replicated_edge(Edge.model_validate(fields))
    elif kind == "space":
        is_ready = _put_space(call, fields)
    elif kind == "project":
        call.graph.projects.save(subject, fields)
    elif kind == "decision":
        decision = call.graph.decisions.save(subject, fields)
        terms = decision.model_dump(include={"project", "other", "name"}, exclude_none=True)
        call.audit(decision.event, None, **terms, replica=history[-1].replica)
        call.publish(EventType.GRAPH_CHANGED, None)
    elif kind == "clearance":
        call.governance.clearances.records.save(subject, fields)
    if not is_ready:
        call.db.execute("INSERT OR IGNORE INTO sync_waiting VALUES (?, ?)", (kind, subject))


def settle_waiting(call: Call) -> None:
    for kind in KINDS:
        with call.db.transaction(durable=False):
            subjects = call.db.column("SELECT subject FROM sync_waiting WHERE kind = ?", (kind,))
        for subject in subjects:
            with call.db.transaction(durable=False):
                call.db.execute("DELETE FROM sync_waiting WHERE subject = ?", (subject,))
                if history := call.graph.log.of([subject]):
                    bring_up_to_date(call, history[0].kind, subject, history)


def apply_uses(call: Call, uses: dict[str, float]) -> list[str]:
    """Takes over other replicas' last uses. Returns the ids that are not here."""
    here = call.graph.nodes.last_uses(uses)
    for node_id, used_at in here.items():
        if (moment := _not_after_now(call, uses[node_id])).timestamp() > used_at + 1:
            # It was in use there, so whatever its idleness brought about here is undone.
            afresh = {"archived_at": None, "expires_at": None, "sole_user": None, "relevance": 1.0}
            if node := call.graph.nodes.get(node_id):
                call.write.set_local([node], used_at=moment, **afresh)
    graphs = list(filter(None, map(call.graph.spaces.get, uses)))
    for space in graphs:
        graph_uses.take(call.services, space, _not_after_now(call, uses[space.id]))
    return list(uses.keys() - here.keys() - {space.id for space in graphs})


def expiry_record(call: Call, node_id: str) -> Fields | None:
    """What the purge noted of a memory whose countdown ended here. None if anyone chose its end."""
    purges = [change.body for change in call.graph.log.of([node_id]) if change.action == "purge"]
    return purges[0] if purges and all("stamps" in purge for purge in purges) else None


def revive(call: Call, node_id: str) -> None:
    """Lets a memory that expired here be read from the remote again."""
    call.write.undo_expiry(node_id)
    call.db.execute("DELETE FROM sync_files")


def _put_node(call: Call, fields: Fields, used_at: float) -> bool:
    graph = call.graph
    if graph.spaces.get(fields["space"]) is None:
        return False
    old = graph.nodes.get(fields["id"])
    local = old.local_fields() if old else {"used_at": _not_after_now(call, used_at)}
    node = Node.model_validate(fields | _NOT_THEIRS | local)
    call.write.apply_replicated(old, node)
    if old is None or old.content_fields() != node.content_fields():
        # It may have been written under an older policy.
        call.governance.sweep.go_back_to(node.key)
    cascades.apply_cascades(call, old, node)
    return True


def _put_space(call: Call, fields: Fields) -> bool:
    graph = call.graph
    if fields.get("project") and graph.projects.get(fields["project"]) is None:
        return False
    if graph.spaces.save(fields["id"], fields).kind == "run":
        call.publish(EventType.GRAPH_CHANGED, None, space=fields["id"])
    return True


def _not_after_now(call: Call, seconds: float) -> datetime:
    """Another machine's clock may be ahead."""
    return min(datetime.fromtimestamp(seconds, UTC), call.now)
