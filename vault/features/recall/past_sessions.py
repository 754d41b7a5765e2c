"""The sessions in a recall's reply."""

from vault.access.call import Call
from vault.features.recall import paging
from vault.features.sessions.reading import page, summary
from vault.features.sessions.search import search, shown
from vault.indexes.catalog import Scores
from vault.limits import BYTES_PER_TOKEN
from vault.model.graph import Node
from vault.model.times import bounds
from vault.model.vocabulary import Location, Mode
from vault.operations.recall import RecallReply, RecallRequest
from vault.operations.sessions import FoundSession

_SHARE = 0.4
_SUMMARY_BYTES = 300
_PASSAGE_BYTES = (240, 700)
_OF_MEMORIES = (
    "cursor",
    "context",
    "space",
    "pattern",
    "tier",
    "level",
    "by",
    "session",
    "about",
    "tags",
    "as_of",
)


def sessions_for(call: Call, request: RecallRequest, vector: Scores | None) -> list[FoundSession]:
    """Within their share of the budget, unless a number was asked for. No filter of memories fits one."""
    if not len(call.indexes.sessions.head) or request.location is Location.GLOBAL:
        return []
    by_text = not request.modes or {Mode.KEYWORD, Mode.SEMANTIC} & {*request.modes}
    if not by_text or any(getattr(request, name) for name in _OF_MEMORIES):
        return []
    room, (least, most) = int(request.budget_tokens * BYTES_PER_TOKEN * _SHARE), _PASSAGE_BYTES
    limit = request.sessions
    if limit == RecallRequest.model_fields["sessions"].default:
        limit = min(limit, room // (_SUMMARY_BYTES + least))
    period = bounds(request.since, request.until, call.zone)
    matches = search(call, request.query or "", limit, vector, period=period)
    return [
        shown(call, match, min(max(room // len(matches) - _SUMMARY_BYTES, least), most)) for match in matches
    ]


def session_page(call: Call, node: Node, request: RecallRequest) -> RecallReply:
    head = call.gate.require(node)
    about = summary(call, head)
    room = (request.budget_tokens - paging.tokens_in(about)) * BYTES_PER_TOKEN - _SUMMARY_BYTES
    text, cursor = page(call, head, request.cursor, room)
    return RecallReply(
        results=[],
        sessions=[FoundSession(**dict(about), passage=text)],
        withheld=0,
        truncated=cursor is not None,
        degraded=False,
        next_cursor=cursor,
    )
