"""Counts a graph's nodes without loading them, and only those that the caller may read."""

from datetime import UTC, datetime
from typing import NamedTuple

from vault.access.call import Call
from vault.model.graph import Space
from vault.model.label import Label
from vault.model.runs import GraphCounts
from vault.model.vocabulary import Fate, Level, NodeType, Tier

_NODES = """SELECT key, type, read_level, tier, author, expires_at, fate, hidden, archived_at
    FROM nodes WHERE space = ?"""


class Counted(NamedTuple):
    key: int
    is_finding: bool
    level: Level
    expires_at: datetime | None


def readable_nodes(call: Call, space: Space) -> list[Counted]:
    counted, now = [], call.now.timestamp()
    for key, kind, level, tier, author, expires, fate, hidden, archived in call.db.rows(_NODES, (space.id,)):
        is_over = archived is not None or (expires is not None and expires <= now)
        is_withheld = is_over and (fate == Fate.DELETED or not call.caller.is_reviewer)
        label = Label(space.id, Level(level), Tier(tier), author)
        if not hidden and not is_withheld and call.gate.may_read_label(label):
            ends = None if expires is None else datetime.fromtimestamp(expires, UTC)
            counted.append(Counted(key, kind == NodeType.FINDING, label.level, ends))
    return counted


def counts(call: Call, space: Space) -> GraphCounts:
    nodes = readable_nodes(call, space)
    keys = {node.key for node in nodes}
    ends = call.db.stream("SELECT source, target FROM edges WHERE space = ? AND NOT removed", (space.id,))
    return GraphCounts(
        nodes=len(nodes),
        edges=sum(source in keys and target in keys for source, target in ends),
        findings=sum(node.is_finding for node in nodes),
    )
