"""The reviewer's list of sessions, narrowed or searched, and one session a page at a time."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import groupby

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.errors import NotFound
from vault.features.sessions.parts import Said, said_in, utterance
from vault.features.sessions.reading import listed, newest_first, readable_heads, unasked
from vault.features.sessions.search import search, shown
from vault.graph import index_rows
from vault.indexes.catalog import Keys
from vault.model.graph import Node
from vault.model.label import Label
from vault.model.vocabulary import Level
from vault.operations.base import Nothing
from vault.operations.sessions import (
    NO_PROJECT,
    BrowsedSession,
    BrowsedSessions,
    BrowseSessions,
    ErasedSession,
    ErasedSessions,
    ReadSession,
    SessionPage,
    Utterance,
)
from vault.text.language.terms import telling_terms

_PASSAGE_BYTES = 600
_PAGE_CHARACTERS = 20_000
_PAGE_PASSAGES = 100


def browse(call: Call, request: BrowseSessions) -> BrowsedSessions:
    semantic, start = call.indexes.semantic, offset_in(request.cursor)
    model, end = semantic.serving, start + request.limit
    vector = semantic.embed(request.query) if request.query and not request.forgotten else None
    with call.db.reading():
        call.refresh()
        is_wanted = _narrowing(call, request)
        if request.id:
            heads = [node for node in call.graph.nodes.by_ids([request.id]) if node.head]
            rows = _rows(call, heads)
            for head in call.gate.admit(heads, as_use=False):
                ends = unasked(call, head)
                rows[0].request, rows[0].outcome = ends.request, ends.outcome or ""
            return BrowsedSessions(sessions=rows, next_cursor=None)
        if request.forgotten:
            heads = _forgotten(call, is_wanted, request.query or "")
            rows, count = _rows(call, heads[start:end]), len(heads)
        elif request.query:
            vector = vector if model is semantic.serving else None
            matches = search(call, request.query, end + 1, vector, among=_heads(call, is_wanted))
            rows, count = _rows(call, [match.head for match in matches[start:end]]), len(matches)
            for row, match in zip(rows, matches[start:end], strict=True):
                found = shown(call, match, _PASSAGE_BYTES, as_use=False)
                row.passage, row.passage_at = found.passage, found.at
        else:
            keys = newest_first(call, _heads(call, is_wanted))
            rows, count = _rows(call, call.graph.nodes.by_keys(keys[start:end].tolist())), len(keys)
    return BrowsedSessions(sessions=rows, next_cursor=cursor_at(end) if count > end else None)


def list_erased(call: Call, request: Nothing) -> ErasedSessions:
    rows = index_rows.erased_sessions(call.db)
    return ErasedSessions(
        sessions=[ErasedSession(id=each, erased_at=datetime.fromtimestamp(at, UTC)) for each, at in rows]
    )


def read(call: Call, request: ReadSession) -> SessionPage:
    head = call.graph.nodes.get(request.id)
    if head is None or head.head is None or head.is_gone(call.now):
        raise NotFound("no session has that id. It may have been forgotten")
    call.gate.require(head, as_use=False)
    everything = said_in(call.gate.admit(call.graph.nodes.derived_from(head.id), as_use=False))
    said = [each for each in everything if each.turn.speaker != "file"]
    start = _passage_at(said, request) if request.at else min(request.start, max(len(said) - 1, 0))
    end = start + _fitting(said[start:])
    return SessionPage(
        utterances=[
            Utterance(
                at=datetime.fromtimestamp(at, UTC),
                speaker="agent" if speaker == "conclusion" else speaker,
                passages=[each.text for each in some],
            )
            for (speaker, at), some in groupby(said[start:end], utterance)
        ],
        start=start,
        end=end,
        total=len(said),
        previous=start - _fitting(reversed(said[:start])),
        files_read=[each.text for each in everything if each.turn.speaker == "file"],
    )


def _fitting(said: Iterable[Said]) -> int:
    """How many of these make a page."""
    count = size = 0
    for each in said:
        count, size = count + 1, size + len(each.text)
        if size >= _PAGE_CHARACTERS or count == _PAGE_PASSAGES:
            break
    return count


def _passage_at(said: list[Said], request: ReadSession) -> int:
    """Of the passages of that moment, the first with most of the query's words."""
    terms = set(telling_terms(request.query or ""))
    then = (n for n, each in enumerate(said) if datetime.fromtimestamp(each.turn.at, UTC) == request.at)
    return max(then, key=lambda n: len(terms.intersection(telling_terms(said[n].text))), default=0)


def _narrowing(call: Call, request: BrowseSessions) -> Callable[[Label], bool]:
    graph, wanted = call.graph, [request.project] if request.project else []
    if request.space:
        if (store := graph.spaces.get(request.space)) is None:
            raise NotFound("space: no store has that id; leave it out to list every session")
        wanted.append(store.project or NO_PROJECT)

    def head(project: str | None) -> str:
        return (
            graph.directory.head(project)
            if project and graph.projects.get(project)
            else project or NO_PROJECT
        )

    heads = set(map(head, wanted))
    spaces = {
        s.id for s in graph.spaces if s.kind == "sessions" and (not heads or heads == {head(s.project)})
    }
    return lambda label: label.space in spaces and request.client in (None, label.author)


def _heads(call: Call, is_wanted: Callable[[Label], bool]) -> Keys:
    keys = readable_heads(call)
    narrowed: Keys = keys[call.indexes.catalog.where_label(is_wanted)[keys]]
    return narrowed


def _forgotten(call: Call, is_wanted: Callable[[Label], bool], query: str) -> list[Node]:
    """Those that can still be brought back, the last forgotten first. Only their heads are searched."""
    hidden = [*call.graph.nodes.forgotten(Level.NORMAL), *call.graph.nodes.forgotten(Level.SENSITIVE)]
    heads = [node for node in hidden if node.head and is_wanted(Label.of(node)) and not node.is_due(call.now)]
    words = query.casefold().split()
    heads = [node for node in heads if all(word in node.text.casefold() for word in words)]
    return sorted(heads, key=lambda node: (node.forgotten_at or call.now, node.key), reverse=True)


def _rows(call: Call, heads: list[Node]) -> list[BrowsedSession]:
    rows = []
    for node in heads:
        # The reviewer must see what a forgotten session is, in order to bring it back.
        can_return = node.forgotten_at is not None and not node.is_due(call.now)
        judged = node.model_copy(update={"forgotten_at": None, "expires_at": None}) if can_return else node
        for head in call.gate.admit([judged], as_use=False):
            erased_at = node.expires_at if can_return else None
            rows.append(BrowsedSession(**dict(listed(call, head)), erased_at=erased_at))
    return rows
