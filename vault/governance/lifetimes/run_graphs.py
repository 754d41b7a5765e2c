"""When a run graph ends: by its age, its idleness or its size. Held in memory, since the gate asks."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from vault.governance.lifetimes.countdown import Countdown
from vault.governance.policy.store import PolicyStore
from vault.graph.graph import Graph
from vault.model.base import Model
from vault.model.graph import Space
from vault.model.runs import ExpiryCause
from vault.storage.database import Database
from vault.storage.staged import Staged

_ACCESSED = "accessed:"
_WARNED = "graph_warning:"
# Storing every access would turn each read into a write.
_STORED_EVERY_SECONDS = 60
_FOREVER = datetime.max.replace(tzinfo=UTC)


class End(NamedTuple):
    at: datetime
    cause: ExpiryCause


class Notice(Model):
    """A warning. It holds only for the end that it warned of."""

    at: datetime
    cause: ExpiryCause
    uptime: float
    nodes: int


class Lifetimes:
    def __init__(self, db: Database, graph: Graph, policies: PolicyStore, countdown: Countdown) -> None:
        self._db = db
        self._graph = graph
        self._policies = policies
        self._countdown = countdown
        self._accessed = {
            space_id: datetime.fromtimestamp(float(seconds), UTC)
            for space_id, seconds in self._stored(_ACCESSED).items()
        }
        warned = self._stored(_WARNED).items()
        self._notices = Staged(db, {space_id: Notice.model_validate_json(text) for space_id, text in warned})
        self._holds = Staged(db, {space.id: hold for space in graph.spaces if (hold := self._hold(space))})

    def last_access(self, space: Space) -> datetime:
        return self._accessed.get(space.id, space.created_at)

    def note_access(self, space: Space, now: datetime) -> None:
        db = self._db
        self._accessed[space.id] = now
        stored = db.local(_ACCESSED + space.id) or space.created_at.timestamp()
        if abs(now.timestamp() - stored) >= _STORED_EVERY_SECONDS:
            db.set_local(_ACCESSED + space.id, now.timestamp())

    def ends(self, space: Space) -> list[End]:
        """A graph's possible ends, soonest first. Size counts only once a collection has warned of it."""
        retention = self._policies.current.temporal_retention
        if space.kind != "run" or not retention.enabled:
            return []
        rules = retention.graph_level_expiry
        ends = [
            End(space.created_at + timedelta(days=rules.max_graph_age_days), "age"),
            End(self.last_access(space) + timedelta(days=rules.idle_expiry_days), "idle"),
        ]
        notice = self._notices.value.get(space.id)
        if notice and notice.cause == "size" and notice.nodes > rules.max_graph_size_nodes:
            ends.append(End(notice.at, "size"))
        return self.put_off(space, ends)

    def put_off(self, space: Space, ends: list[End]) -> list[End]:
        """These ends, delayed for as long as any of its nodes is pinned or extended."""
        hold = self._holds.value.get(space.id)
        if hold == _FOREVER:
            return []
        return sorted(End(max(end.at, hold or end.at), end.cause) for end in ends)

    def is_held(self, space: Space, now: datetime) -> bool:
        return self._holds.value.get(space.id, now) > now

    def refresh_hold(self, space: Space) -> None:
        """Works out again how long pins and extensions keep a graph. Call it before any deletion."""
        if hold := self._hold(space):
            self._holds.draft()[space.id] = hold
        else:
            self._holds.draft().pop(space.id, None)

    def end(self, space: Space) -> End | None:
        return next(iter(self.ends(space)), None)

    def is_due(self, space: Space, now: datetime) -> bool:
        end = self.end(space)
        return end is not None and end.at <= now

    def notice(self, space: Space) -> Notice | None:
        notice, end = self._notices.value.get(space.id), self.end(space)
        # An access that was not stored moves the end a little at a restart.
        is_current = notice and end and notice.cause == end.cause and _is_close(notice.at, end.at)
        return notice if is_current else None

    def set_notice(self, space: Space, notice: Notice | None) -> None:
        db = self._db
        if notice:
            self._notices.draft()[space.id] = notice
            db.set_local(_WARNED + space.id, notice.model_dump_json())
        elif self._notices.draft().pop(space.id, None):
            db.execute("DELETE FROM local WHERE name = ?", (_WARNED + space.id,))

    def _hold(self, space: Space) -> datetime | None:
        if space.kind != "run":
            return None
        nodes, is_pinned = self._graph.nodes, self._countdown.is_pinned
        kept = [node for node in nodes.by_keys(nodes.keys_with("kept", "yes", [space.id])) if not node.hidden]
        holds = [_FOREVER if is_pinned(node) else node.kept_until for node in kept]
        return max(filter(None, holds), default=None)

    def _stored(self, prefix: str) -> dict[str, str]:
        rows = self._db.rows("SELECT name, value FROM local WHERE name GLOB ?", (f"{prefix}*",))
        return {name.removeprefix(prefix): value for name, value in rows}


def _is_close(one: datetime, other: datetime) -> bool:
    return abs((one - other).total_seconds()) <= _STORED_EVERY_SECONDS
