"""A page of the feed. Its text is looked up now, and none is shown whose reading would be audited."""

from functools import reduce

import numpy as np

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in, place_in
from vault.errors import Invalid
from vault.features.retention.rows import as_judged
from vault.features.sessions.reading import session_spaces
from vault.graph.feed import Entry, Item, Selection
from vault.model.display import clipped
from vault.model.feed import FeedEntry, FeedItem, FeedSession, ItemState
from vault.model.graph import BETWEEN_TURNS, Node
from vault.model.times import bounds
from vault.operations.base import Nothing
from vault.operations.feed import FeedNames, FeedPage, FeedRequest
from vault.storage.database import as_list
from vault.text.language.terms import query_terms

_ITEMS_SHOWN = 5
_LONGEST_TEXT = 600
_ITEM = "item"


def read(call: Call, request: FeedRequest) -> FeedPage:
    matching = _matching(call, request.query) if request.query else None
    among = None if matching is None else as_list(matching)
    feed, shown = call.services.feed, _Shown(call)
    if request.entry is not None:
        entry, start = feed.get(request.entry), offset_in(request.cursor, _ITEM)
        items = feed.items(request.entry, request.limit + 1, start - 1, among)
        return FeedPage(
            entries=shown.one_by_one(entry, items[: request.limit]) if entry else [],
            next_cursor=cursor_at(items[-1].place, kind=_ITEM) if len(items) > request.limit else None,
        )
    before = place_in(request.cursor, 2) if request.cursor else None
    found = feed.newest(call.now, _selection(call, request, matching), request.limit + 1, before)
    page = found[: request.limit]
    return FeedPage(
        entries=shown.entries([(entry, feed.items(entry.key, _ITEMS_SHOWN, among=among)) for entry in page]),
        next_cursor=cursor_at(page[-1].at.timestamp(), page[-1].key) if len(found) > len(page) else None,
    )


def names(call: Call, request: Nothing) -> FeedNames:
    actors = call.services.feed.actors()
    return FeedNames(
        agents=sorted({agent for agent, _ in actors if agent}),
        projects=sorted({call.graph.directory.name(project) for _, project in actors if project}),
    )


def _selection(call: Call, request: FeedRequest, nodes: list[int] | None) -> Selection:
    since, until = bounds(request.since, request.until, call.zone)
    if since and until and until < since:
        raise Invalid("until: is before since; swap them")
    directory, projects = call.graph.directory, None
    if name := request.project:
        named = (
            head for head in directory.heads if name in (directory.name(head), directory.plain_name(head))
        )
        projects = directory.members(*named)
    return Selection(
        request.kinds, request.agent, request.by_person, projects, request.space, since, until, nodes
    )


def _matching(call: Call, query: str) -> list[int]:
    if not (terms := query_terms(query)):
        return []
    keywords, every = call.indexes.keywords, np.ones(len(call.indexes.catalog), np.bool_)
    memories = reduce(np.intersect1d, (each.keys for each in keywords.search(terms, every, personal=False)))
    sessions = reduce(np.intersect1d, map(keywords.in_sessions, terms))
    return [*memories.tolist(), *sessions.tolist()]


class _Shown:
    """Entries with their text. What several of them name is looked up once."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._items: dict[int, FeedItem] = {}
        self._heads: dict[str, FeedItem | None] = {}

    def entries(self, page: list[tuple[Entry, list[Item]]]) -> list[FeedEntry]:
        keys = {key for _, items in page for item in items for key in (item.node, item.replaced) if key}
        self._items = {node.key: self._item(node) for node in self._call.graph.nodes.by_keys(keys)}
        return [self._entry(entry, items) for entry, items in page]

    def one_by_one(self, entry: Entry, items: list[Item]) -> list[FeedEntry]:
        entries = self.entries([(entry._replace(size=1), [item]) for item in items])
        for each, item in zip(entries, items, strict=True):
            each.place = item.place
        return entries

    def _entry(self, entry: Entry, items: list[Item]) -> FeedEntry:
        shown = [self._items.get(item.node, FeedItem()) for item in items]
        for place, item in enumerate(items):
            if item.replaced:
                replaced = self._items.get(item.replaced, FeedItem())
                shown[place] = shown[place].model_copy(update={"replaced": replaced})
        return FeedEntry(
            key=entry.key,
            at=entry.at,
            kind=entry.kind,
            agent=entry.agent,
            project=entry.project and self._call.graph.directory.name(entry.project),
            count=entry.size,
            items=shown,
            session=self._session(entry),
        )

    def _session(self, entry: Entry) -> FeedSession | None:
        if entry.moment is None:
            return None
        if entry.session not in self._heads:
            nodes = self._call.graph.nodes
            heads = nodes.by_keys(nodes.keys_with("source", entry.session, session_spaces(self._call)))
            standing = (head for head in map(self._item, heads) if head.state == "current")
            self._heads[entry.session] = next(standing, None)
        head = self._heads[entry.session]
        return FeedSession(
            client=entry.client, moment=entry.moment, id=head and head.id, title=head.text if head else ""
        )

    def _item(self, node: Node) -> FeedItem:
        call = self._call
        if node.merged_into and (survivor := call.graph.nodes.get(node.merged_into)):
            node = survivor
        judged = as_judged(call, node)
        if not call.gate.may_read(judged):
            return FeedItem()
        text = ""
        if not call.policy.level(node.read_level).audit_all_access:
            shown = call.gate.require(judged, as_use=False)
            text = (shown.sealed and shown.title) or shown.text.partition(BETWEEN_TURNS)[0]
        space = call.graph.spaces[node.space]
        return FeedItem(
            state=_state(node),
            id=node.id,
            text=clipped(text, _LONGEST_TEXT),
            level=node.level,
            place=(call.graph.project_name(space) or space.name) if node.head else call.graph.label(space),
            is_session=node.head is not None,
            muted=node.muted,
        )


def _state(node: Node) -> ItemState:
    return "forgotten" if node.forgotten_at else "corrected" if node.superseded_at else "current"
