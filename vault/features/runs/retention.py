"""How long a run graph and its nodes have left. Asking does not count as a use of the graph."""

from datetime import UTC, datetime, timedelta

from vault.access.call import Call
from vault.features.runs.findings.fields import classification
from vault.features.runs.listing import readable_nodes, summary
from vault.features.runs.run_graph import find_graph
from vault.model.events import EventType
from vault.model.runs import GraphSummary
from vault.model.vocabulary import Level
from vault.operations.runs.graphs import GraphRequest
from vault.operations.runs.lifecycle import RetentionStatus, RetentionStatusRequest


def retention_status(call: Call, request: RetentionStatusRequest) -> RetentionStatus:
    space = find_graph(call, request.graph_id)
    policy, lifetimes = call.policy, call.governance.lifetimes
    level = policy.data_classification.default_classification or Level.NORMAL
    period_ends = space.created_at + timedelta(days=policy.retention(level).max_retention_days)
    # Any use puts off an idle graph's end, so that one is not counted against its nodes.
    fixed = [end.at for end in lifetimes.ends(space) if end.cause != "idle"]
    ends = []
    for node in readable_nodes(call, space):
        own = [] if node.expires_at is None else [datetime.fromtimestamp(node.expires_at, UTC)]
        ends.append((node.label.level, min([*fixed, *own], default=None)))
    restricted = [at for node_level, at in ends if node_level.rank >= Level.SENSITIVE.rank]
    days, end = request.expiry_horizon_days, lifetimes.end(space)
    soon = sum(at is not None and at <= call.now + timedelta(days=days) for _, at in ends)
    return RetentionStatus(
        graph_id=space.name,
        created_at=space.created_at,
        last_accessed_at=lifetimes.last_access(space),
        retention_policy=classification(level),
        expires_at=min(period_ends, *fixed) if fixed else None,
        restricted_nodes_count=len(restricted),
        restricted_earliest_expiry=min(filter(None, restricted), default=None),
        purge_scheduled=lifetimes.notice(space) is not None or lifetimes.is_due(space, call.now),
        graph_expires_at=end.at if end else None,
        graph_expiry_cause=end.cause if end else None,
        ast_risk_id=request.ast_risk_id,
        **{f"nodes_expiring_within_{days}_days": soon} if request.include_expiring_soon else {},
    )


def keep(call: Call, request: GraphRequest) -> GraphSummary:
    """Restarts the idle countdown. Only the policy lifts the limits on age and size."""
    space = find_graph(call, request.graph_id)
    call.governance.lifetimes.note_access(space, call.now)
    call.audit("graph_kept", None, space=space.id, override=True)
    call.publish(EventType.GRAPH_CHANGED, None, space=space.id)
    return summary(call, space)
