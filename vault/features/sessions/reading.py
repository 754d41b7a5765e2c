"""Lists and reads the sessions that a caller may see. Call these inside `db.reading()`."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby

import numpy as np

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.access.gate import Admitted
from vault.features.sessions.parts import Said, said_in, utterance
from vault.indexes.catalog import Keys
from vault.model.graph import BETWEEN_TURNS, Node
from vault.model.vocabulary import Fate, State
from vault.operations.sessions import LastSession, ListedSession, ListSessions, Sessions, SessionSummary
from vault.text.passage import passage, size_in_json

_TITLE_BYTES = 100
_MOST_FILES = 5
_REQUEST_BYTES = 300
_OUTCOME_BYTES = 500
_UNDER_WAY = timedelta(minutes=2)
_SPEAKERS = {"conclusion": "agent", "file": "read"}


def session_spaces(call: Call) -> list[str]:
    return [space.id for space in call.graph.spaces if call.gate.may_enter_sessions(space)]


def readable_heads(call: Call, without: Collection[str] = (), *, dormant: bool = True) -> Keys:
    """The keys of the sessions whose label the caller may read. The gate still decides on each."""
    owners, catalog = call.indexes.sessions.head, call.indexes.catalog
    if not (len(owners) and (spaces := set(session_spaces(call)))):
        return np.zeros(0, np.int64)
    readable = catalog.where_label(lambda label: label.space in spaces and call.gate.may_read_label(label))
    for source_id in without:
        readable[call.graph.nodes.keys_with("source", source_id, spaces)] = False
    if not dormant:
        readable &= ~catalog.due(call.now, Fate.DORMANT)
    keys = np.flatnonzero(readable)
    return np.extract(owners[keys] == keys, keys)


def summary(call: Call, node: Admitted, most_files: int | None = _MOST_FILES) -> SessionSummary:
    assert node.head is not None
    title, *files = node.text.split(BETWEEN_TURNS)
    return SessionSummary(
        id=node.id,
        source_id=node.head.source_id,
        client=node.head.client,
        title=passage(title, _TITLE_BYTES),
        at=node.happened_at,
        branch=node.head.branch,
        files=files[:most_files],
        outside=node.head.outside,
        dormant=node.state(call.now) is State.DORMANT,
    )


def list_sessions(call: Call, request: ListSessions) -> Sessions:
    start = offset_in(request.cursor)
    rows: list[ListedSession] = []
    for number, node in enumerate(_newest(call, readable_heads(call))):
        if number == start + request.limit:
            return Sessions(sessions=rows, next_cursor=cursor_at(number))
        if number >= start:
            rows.append(listed(call, call.gate.require(node, as_use=False)))
    return Sessions(sessions=rows, next_cursor=None)


def listed(call: Call, head: Admitted) -> ListedSession:
    space = call.graph.spaces[head.space]
    return ListedSession(
        **dict(summary(call, head, None)), place=call.graph.project_name(space) or space.name
    )


def newest_first(call: Call, heads: Keys) -> Keys:
    return heads[np.lexsort((-heads, -call.indexes.catalog.at[heads]))]


def page(call: Call, head: Admitted, cursor: str | None, most_bytes: int) -> tuple[str, str | None]:
    """As many passages as fit, one at least, and the cursor of the rest."""
    said = said_in(call.gate.admit(call.graph.nodes.derived_from(head.id), as_use=False))
    said.sort(key=lambda each: each.turn.speaker == "file")
    start = offset_in(cursor, "session")
    lines: list[str] = []
    for turn, text in said[start:]:
        at, speaker = datetime.fromtimestamp(turn.at, UTC), _SPEAKERS.get(turn.speaker, turn.speaker)
        # Indented, so that no line of it can pass for another speaker's.
        line = f"[{at:%Y-%m-%d %H:%M}] {speaker}: " + "\n  ".join(text.splitlines())
        if (most_bytes := most_bytes - size_in_json(line) - 2) < 0 and lines:
            return "\n".join(lines), cursor_at(start + len(lines), kind="session")
        lines.append(line)
    return "\n".join(lines), None


def last_session(call: Call, source_id: str | None) -> LastSession | None:
    """The newest session but the one that asks."""
    heads = readable_heads(call, [source_id] if source_id else [], dormant=False)
    node = next((node for node in _newest(call, heads) if source_id or not _may_be_asking(call, node)), None)
    return unasked(call, call.gate.require(node, as_use=False)) if node else None


def unasked(call: Call, head: Admitted) -> LastSession:
    """What may be given of a session without being asked for."""
    about, index = summary(call, head), call.indexes.sessions
    keys = np.array(call.graph.nodes.keys_with("derived_from", head.id, [head.space]), np.int64)
    keys = keys[np.argsort(call.indexes.catalog.at[keys], kind="stable")]

    def ends_of(*speakers: str) -> list[Said]:
        theirs = keys[index.spoken_by(keys, speakers)].tolist()
        parts = call.graph.nodes.by_keys(dict.fromkeys([*theirs[:1], *theirs[-2:]]))
        said = said_in(call.gate.admit(parts, as_use=False))
        return [next(pieces) for _, pieces in groupby(said, utterance)]

    asked = [passage(each.text, _REQUEST_BYTES) for each in ends_of("person")]
    answered = [] if about.outside else ends_of("agent", "conclusion")
    return LastSession(
        id=about.id,
        client=about.client,
        at=about.at,
        branch=None if about.outside else about.branch,
        request=asked[0] if asked else "",
        latest_request=asked[-1] if len(asked) > 1 else None,
        outcome=passage(answered[-1].text, _OUTCOME_BYTES) if answered else None,
        files=about.files,
        outside=about.outside,
    )


def _newest(call: Call, keys: Keys) -> Iterator[Node]:
    for key in newest_first(call, keys):
        yield from filter(call.gate.may_read, call.graph.nodes.by_keys([int(key)]))


def _may_be_asking(call: Call, node: Node) -> bool:
    """An MCP server is not told its session's id, so one that its own client is writing is passed over."""
    is_own_client = re.split(r"[\W_]", node.author)[0].casefold() in call.caller.agent.casefold()
    is_live = bool(node.head and node.head.captured) and call.now - node.happened_at < _UNDER_WAY
    return call.caller.stays_connected and is_own_client and is_live
