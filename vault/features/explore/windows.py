"""A node's edges of one type, read from the index a window at a time, those to the newest nodes first."""

from dataclasses import dataclass
from datetime import UTC, datetime

from vault.access.call import Call
from vault.model.times import parse_time

WINDOW = 250
Place = tuple[str, int, int]
_TOP = 2**62
_ENDS = {True: ("source", "target"), False: ("target", "source")}


@dataclass(frozen=True)
class Tie:
    type: str
    far: int
    key: int
    valid_from: datetime | None
    valid_to: datetime | None

    @property
    def place(self) -> Place:
        return self.type, self.far, self.key


@dataclass(frozen=True)
class Window:
    type: str
    ties: list[Tie]
    stopped_at: Place | None
    """Set if the index has more."""


def edge_types(call: Call, key: int, outgoing: bool) -> list[str]:
    """One step in the index for each type, however many edges it has."""
    query = f"SELECT min(type) FROM edges WHERE {_ENDS[outgoing][0]} = ? AND type > ?"
    found = [""]
    while following := call.db.value(query, (key, found[-1])):
        found.append(following)
    return found[1:]


def window(
    call: Call, key: int, outgoing: bool, edge_type: str, after: Place | None = None, *, in_run: bool = False
) -> Window:
    """In a run graph, an undated edge counts from when the node at its far end was reported."""
    near, far = _ENDS[outgoing]
    last_far, last_key = after[1:] if after and after[0] == edge_type else (_TOP, _TOP)
    rows = call.db.rows(
        f"""SELECT edge.{far}, edge.key, valid_from, valid_to, node.at,
            removed OR hidden OR (fate = 'deleted' AND expires_at <= ?5)
        FROM edges AS edge CROSS JOIN nodes AS node ON node.key = edge.{far}
        WHERE {near} = ?1 AND edge.type = ?2 AND {far} <= ?3 AND ({far} < ?3 OR edge.key < ?4)
        ORDER BY {far} DESC, edge.key DESC LIMIT {WINDOW + 1}""",
        (key, edge_type, last_far, last_key, call.now.timestamp()),
    )
    ties = []
    for far_key, edge_key, start, end, reported, is_gone in rows[:WINDOW]:
        if not is_gone:
            undated = datetime.fromtimestamp(reported, UTC) if in_run else None
            since = parse_time(start) if start else undated
            ties.append(Tie(edge_type, far_key, edge_key, since, parse_time(end) if end else None))
    last = rows[WINDOW - 1] if len(rows) > WINDOW else None
    return Window(edge_type, ties, (edge_type, last[0], last[1]) if last else None)
