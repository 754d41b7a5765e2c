"""What one call adds to the feed. The keeper's own upkeep is no news, nor is what the reviewer reads."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from vault.graph.feed import Entry
from vault.model.caller import KEEPER
from vault.model.feed import FeedKind
from vault.model.graph import Node

if TYPE_CHECKING:
    from vault.access.call import Call


class News:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._feed = call.services.feed
        self._began = call.now
        self._batch: Hashable = object()

    def continue_batch(self) -> None:
        """Makes this call's entries part of those that its connection has just made in the same way."""
        self._batch = self._call.caller.connection_id

    def stored(self, nodes: Sequence[Node]) -> None:
        """They are of one space."""
        if self._call.caller is not KEEPER and (memories := list(filter(self._is_news, nodes))):
            self._add("learned", memories)

    def captured(self, head: Node) -> None:
        entry = Entry(self._call.now, "captured", head.author, self._call.graph.spaces[head.space].project)
        self._feed.add(entry, [head.key], batch="capture")

    def changed(self, old: Node, new: Node) -> None:
        self.muted(old, new)
        if self._call.caller is KEEPER or not self._is_news(new):
            return
        if new.forgotten_at and not old.forgotten_at:
            self._add("forgotten", [new])
        elif new.superseded_by and not old.superseded_at:
            for correction in self._call.graph.nodes.by_ids([new.superseded_by]):
                self._feed.withdraw("learned", correction.key, since=self._began)
                self._add("corrected", [correction], replaced=old.key)

    def muted(self, old: Node | None, new: Node | None) -> None:
        """Each muted node has an entry, whatever its age and wherever it was muted."""
        if new and new.muted and not (old and old.muted):
            project = self._call.graph.spaces[new.space].project
            self._feed.add(Entry(self._call.now, "muted", None, project), [new.key])
        elif old and old.muted and not (new and new.muted):
            self._feed.withdraw("muted", old.key)

    def replaced(self, old: Node, new: Node) -> None:
        self._feed.withdraw("learned", new.key, since=self._began)
        self._feed.move(old.key, new.key)

    def recalled(self) -> None:
        """Queues an entry for what was served."""
        served = self._call.gate.served.values()
        self._told("recalled", lambda: (node.key for node in served if self._is_news(node)))

    def briefed(self, ids: Iterable[str]) -> None:
        """Queues an entry. `ids` is read only then."""
        self._told("briefed", lambda: map(self._call.graph.nodes.key_of, dict.fromkeys(ids)))

    def _told(self, kind: FeedKind, keys: Callable[[], Iterable[int | None]]) -> None:
        caller = self._call.caller
        entry = Entry(self._call.now, kind, caller.agent, caller.project_id)

        def write() -> None:
            if nodes := list(filter(None, keys())):
                self._feed.add(entry, nodes)

        if not caller.is_reviewer:
            self._call.db.defer(write)

    def _add(self, kind: FeedKind, nodes: Sequence[Node], replaced: int | None = None) -> None:
        caller, project = self._call.caller, self._call.graph.spaces[nodes[0].space].project
        if caller.is_reviewer:
            entry = Entry(self._call.now, kind, None, project)
        else:
            entry = Entry(self._call.now, kind, caller.agent, project or caller.project_id)
        self._feed.add(entry, [node.key for node in nodes], batch=self._batch, replaced=replaced)

    def _is_news(self, node: Node) -> bool:
        """A memory or a session; not a bare name, a shared value or a run's working node."""
        is_memory = node.recallable and not (node.placeholder or node.slot or node.turns)
        return is_memory and self._call.graph.spaces[node.space].kind != "run"
