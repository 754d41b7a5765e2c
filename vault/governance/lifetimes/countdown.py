"""When a node's countdown ends, and what happens then.

All of it is worked out from the node and the policy, whenever either changes. Only two things are
remembered from before: that it was archived, which lasts until it is restored, and its warning,
which lasts until the end that it warned of moves.
"""

from datetime import datetime, timedelta

from vault.governance.lifetimes.uptime import Uptime
from vault.governance.policy.store import PolicyStore
from vault.graph.graph import Graph
from vault.model.graph import Node
from vault.model.vocabulary import Fate, Level, State

UNDO_PERIOD = timedelta(days=7)
SESSION_PERIOD = timedelta(days=180)


class Countdown:
    def __init__(self, policies: PolicyStore, graph: Graph, uptime: Uptime) -> None:
        self._policies = policies
        self._graph = graph
        self.uptime = uptime

    def set(self, node: Node, now: datetime) -> None:
        """Brings the node's own fields up to date."""
        if node.fate is Fate.ARCHIVED and node.is_due(now):
            node.archived_at = node.expires_at
        if node.archived_at and node.restored_at and node.restored_at >= node.archived_at:
            node.archived_at = None
        end = self._end(node)
        if end != (node.expires_at, node.fate):
            node.expires_at, node.fate = end
            node.warned_uptime = None
        if node.state(now) is State.ACTIVE:
            node.recorded = State.ACTIVE
        node.erasable_uptime = None
        if node.fate is Fate.DELETED and node.warned_uptime is not None:
            node.erasable_uptime = node.warned_uptime + self._warning_period(node).total_seconds()
        node.review_at = self._review_at(node)

    def started_at(self, node: Node) -> datetime:
        start = node.created_at if self._is_in_run(node) else node.used_at
        return node.forgotten_at or max(start, node.restored_at or start)

    def may_pin(self, node: Node) -> bool:
        must_expire = self._policies.current.temporal_retention.enforce_mandatory_expiry
        return not (must_expire and self._is_in_run(node) and node.level is not Level.PUBLIC)

    def is_pinned(self, node: Node) -> bool:
        return node.pinned and self.may_pin(node)

    def warn_at(self, node: Node) -> datetime | None:
        """None if its end needs no warning: whoever forgot it, or gave it a ttl, chose that end."""
        period = self._warning_period(node)
        if not period or node.head or node.expires_at in (None, node.ttl_at) or node.forgotten_at:
            return None
        return node.expires_at and node.expires_at - period

    def _end(self, node: Node) -> tuple[datetime | None, Fate]:
        if node.merged_into:
            return None, Fate.DORMANT
        if node.forgotten_at:
            end, fate = node.forgotten_at + UNDO_PERIOD, Fate.DELETED
        elif node.archived_at:
            end, fate = node.archived_at, Fate.ARCHIVED
        elif period := self._period(node):
            end, fate = self.started_at(node) + period, self._fate(node)
            end = max(end, node.kept_until or end)
            if returns_at := self._returns_at(node):
                end = max(end, returns_at + period)
        else:
            return node.ttl_at, Fate.DELETED if node.ttl_at else Fate.DORMANT
        return (node.ttl_at, Fate.DELETED) if node.ttl_at and node.ttl_at <= end else (end, fate)

    def _returns_at(self, node: Node) -> datetime | None:
        """When the `ttl` of its correction ends. Its period does not run before then."""
        correction = self._graph.nodes.get(node.superseded_by) if node.superseded_by else None
        return correction.ttl_at if correction else None

    def _period(self, node: Node) -> timedelta | None:
        if node.session_id:
            is_counted = node.head and not node.pinned and self._policies.current.temporal_retention.enabled
            return SESSION_PERIOD if is_counted else None
        # In a store, a bare name lasts as long as what mentions it.
        if self.is_pinned(node) or not (node.recallable or node.slot or self._is_in_run(node)):
            return None
        # Only a person's word exempts a rule from archiving or deletion.
        if node.is_rule and not node.superseded_at and (node.confirmed or self._fate(node) is Fate.DORMANT):
            return None
        policy = self._policies.current
        by_level = policy.temporal_retention.enabled and policy.retention(node.level).max_retention_days
        limits = [days for days in (by_level, policy.agent(node.author).max_retention_days) if days]
        return timedelta(days=min(limits)) if limits else None

    def _fate(self, node: Node) -> Fate:
        if node.session_id:
            return Fate.DORMANT
        policy = self._policies.current
        rules = policy.retention(node.level)
        if self._is_in_run(node) or (policy.temporal_retention.purge_stores and rules.auto_purge):
            return Fate.DELETED if rules.auto_purge and not rules.archive_before_purge else Fate.ARCHIVED
        return Fate.DORMANT if node.level in (Level.PUBLIC, Level.NORMAL) else Fate.ARCHIVED

    def _review_at(self, node: Node) -> datetime | None:
        """A deletion that waits for its warning is found by `erasable_uptime` instead."""
        if node.expires_at is None:
            return None
        if node.recorded.value == node.fate.value or node.erasable_uptime is not None:
            return node.ttl_at
        return (self.warn_at(node) if node.warned_uptime is None else None) or node.expires_at

    def _warning_period(self, node: Node) -> timedelta:
        return timedelta(days=self._policies.current.retention(node.level).warn_before_purge_days)

    def _is_in_run(self, node: Node) -> bool:
        return self._graph.spaces[node.space].kind == "run"
