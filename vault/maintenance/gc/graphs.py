"""Expires run graphs. Each is deleted only after its warning period has passed in the vault's uptime."""

from collections import Counter
from datetime import timedelta

from vault.access.call import Call
from vault.features.runs.deletion import close, erase
from vault.features.runs.listing import run_graphs
from vault.governance.lifetimes.run_graphs import End, Notice
from vault.maintenance.gc.gc_pass import GcPass, Steps
from vault.model.events import EventType
from vault.model.graph import Space
from vault.model.times import format_time
from vault.model.vocabulary import Level


def expire_graphs(gc_pass: GcPass) -> Steps:
    tally: Counter[str] = Counter()
    for listed in run_graphs(gc_pass.as_caller()):
        call = gc_pass.as_keeper()
        with call.db.transaction(durable=listed.closed_at is None):
            space = call.graph.spaces[listed.id]
            if space.closed_at is None and (outcome := _review(call, space, gc_pass.report.dry_run)):
                tally[outcome] += 1
        if call.graph.spaces[space.id].closed_at and not gc_pass.report.dry_run:
            yield from erase(call, space)
        if listed.closed_at is None:
            yield
    gc_pass.report.expired = dict(sorted((gc_pass.report.expired | tally).items()))


def _review(call: Call, space: Space, dry_run: bool) -> str | None:
    lifetimes, clock = call.governance.lifetimes, call.governance.countdown.uptime
    lifetimes.refresh_hold(space)
    uptime = clock.at(call.now) if dry_run else clock.advance(call.now)
    nodes = call.graph.nodes.count_in(space.id)
    period = _warning_period(call, space)
    end = _end(call, space, nodes, period)
    if end is None or call.now < end.at - period:
        if not dry_run:
            lifetimes.set_notice(space, None)
        return None
    notice = lifetimes.notice(space)
    if notice and notice.cause != end.cause:
        notice = None
    has_stood = not period or (notice is not None and uptime - notice.uptime >= period.total_seconds())
    if has_stood and end.at <= call.now:
        if not dry_run:
            close(call, space, end.cause)
        return "graphs_deleted"
    if notice:
        return None
    if not dry_run:
        lifetimes.set_notice(space, Notice(at=end.at, cause=end.cause, uptime=uptime, nodes=nodes))
        details = {"space": space.id, "cause": end.cause, "expires_at": format_time(end.at)}
        call.audit("graph_warned", None, **details)
        call.publish(EventType.RETENTION_WARNING, None, **details)
    return "graphs_warned"


def _end(call: Call, space: Space, nodes: int, period: timedelta) -> End | None:
    """A graph that has grown too large ends one warning period after that is first seen."""
    retention, ends = call.policy.temporal_retention, call.governance.lifetimes.ends(space)
    if retention.enabled and nodes > retention.graph_level_expiry.max_graph_size_nodes:
        too_large = call.governance.lifetimes.put_off(space, [End(call.now + period, "size")])
        return min([*ends, *too_large], default=None)
    return next((end for end in ends if end.cause != "size"), None)


def _warning_period(call: Call, space: Space) -> timedelta:
    """The longest that any of its nodes is owed."""
    rules = map(call.policy.retention, call.graph.nodes.read_levels_in(space.id) or [Level.NORMAL])
    return timedelta(days=max(rule.warn_before_purge_days for rule in rules))
