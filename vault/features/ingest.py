"""Brings the stored code graph into line with what a client parsed, in short transactions.

Its nodes are bare names, so they are never recalled, embedded or expired. A node's `import_key` says whose
it is: a file's belongs to its tree, and a symbol's to its file.
"""

from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import islice

from vault.access.call import Call
from vault.access.handler import bind
from vault.access.scope import store_to_write, stores_to_read
from vault.errors import Rejected
from vault.features.projects.notes import write_notes
from vault.model.graph import DEFAULT_CONTEXT, Content, Node, Space
from vault.model.vocabulary import NodeType
from vault.operations.ingest import (
    CODE_FILES,
    CODE_STORE,
    ORIGIN,
    PREFIX,
    CodeBatch,
    CodeChanges,
    CodeEdge,
    CodeFile,
    KnownFiles,
    Tree,
)

_STEPS_AT_ONCE = 100

Step = Callable[[], object]
Joint = tuple[int, str, int]
"""An edge's source key, type and target key."""


def known_files(call: Call, request: Tree) -> KnownFiles:
    here = request.space or request.location
    project = call.caller.project_id
    own = call.graph.directory.members(project) if project else (None,)
    spaces = [
        space.id
        for space in stores_to_read(call, request)
        if (here or space.project in own)
        and (request.space or space.name == (request.context or DEFAULT_CONTEXT))
    ]
    graph = call.graph
    files = graph.nodes.by_keys(graph.nodes.keys_with("import", _owner(call, request), spaces))
    return KnownFiles(paths=[node.text.removeprefix(PREFIX) for node in call.gate.admit(files, as_use=False)])


def store(call: Call, request: CodeBatch) -> CodeChanges:
    with call.db.transaction():
        update = _Update(call, store_to_write(call, request), request)
    steps, taken = update.steps(), _STEPS_AT_ONCE
    while taken == _STEPS_AT_ONCE:
        with call.step():
            update.start_step()
            taken = len([step() for step in islice(steps, _STEPS_AT_ONCE)])
    return update.changes


def _owner(call: Call, tree: Tree, path: str | None = None) -> str:
    return call.graph.ids.id_for("code", tree.outside, path)


def _name(path: str, symbol: str = "") -> str:
    return f"{PREFIX}{path}::{symbol}" if symbol else PREFIX + path


class _Update:
    def __init__(self, call: Call, space: Space, batch: CodeBatch) -> None:
        self._call = call
        self._graph = call.graph
        self._space = space
        self._store = self._graph.one_store(space)
        self._batch = batch
        self._unreadable = {_owner(call, batch, path) for path in batch.unreadable}
        self._plain: dict[str, bool] = {}
        self._writes = 0
        self._nodes: dict[str, Node] = {}
        self.changes = CodeChanges(notes=write_notes(call, batch))

    def start_step(self) -> None:
        """Begins a step afresh, since others may have written or changed the rules after the last one."""
        self._nodes.clear()
        self._plain.clear()

    def steps(self) -> Iterator[Step]:
        """The writes to make, lazily: each must be carried out before the next is worked out."""
        for path in self._batch.deleted:
            file = self._find(_name(path))
            for key in self._symbols_of(path) + ([file.key] if file else []):
                yield partial(self._retire, key)
        for parsed in self._batch.files:
            if self._is_plain(parsed.path):
                before = self._writes
                yield from self._replace(parsed)
                if self._writes > before:
                    self.changes.changed.append(parsed.path)
            else:
                self.changes.refused[parsed.path] = "its name looks like a credential; rename or ignore it"

    def _replace(self, file: CodeFile) -> Iterator[Step]:
        own: set[int] = set()
        wanted: set[Joint] = set()
        for symbol in ("", *file.symbols):
            yield partial(self._claim, file.path, symbol, own)
        # An edge that somebody invalidated is among these, and so stays invalid.
        parsed = [old for old in self._graph.edges.touching(own, "outbound") if old.origin == ORIGIN]
        stored = {(old.source_key, old.type, old.target_key) for old in parsed}
        for edge in file.edges:
            if self._is_plain(edge.path):
                yield partial(self._link, file.path, edge, stored, wanted)
        for old in parsed:
            if (old.source_key, old.type, old.target_key) not in wanted:
                yield partial(self._unlink, old.id, unless_into=self._unreadable)
        for key in set(self._symbols_of(file.path)) - own:
            yield partial(self._retire, key)

    def _is_plain(self, path: str) -> bool:
        if path not in self._plain:
            try:
                screened = self._call.screen(Content(text=_name(path)), self._space, None, NodeType.ENTITY)
                self._plain[path] = screened.secret is None
            except Rejected:
                self._plain[path] = False
        return self._plain[path]

    def _symbols_of(self, path: str) -> list[int]:
        return self._graph.nodes.keys_with("import", _owner(self._call, self._batch, path), self._store)

    def _find(self, name: str) -> Node | None:
        named = self._graph.nodes.named(self._store, name)
        live = (node for node in named if node.text == name and node.superseded_at is None)
        return next(filter(self._call.gate.may_match, live), None)

    def _node(self, path: str, symbol: str) -> Node:
        name = _name(path, symbol)
        if name not in self._nodes:
            owner = _owner(self._call, self._batch, path if symbol else None)
            if (node := self._find(name)) is None:
                node = self._call.write.entity(self._space, name, import_key=owner)
                # A name that was masked is never found, so it need not be new.
                self._writes += node.text == name
            if node.import_key != owner:
                node = self._call.write.update(node, "ingested", import_key=owner, placeholder=False)
                self._writes += 1
            self._nodes[name] = node
        return self._nodes[name]

    def _claim(self, path: str, symbol: str, own: set[int]) -> None:
        own.add(self._node(path, symbol).key)

    def _link(self, path: str, edge: CodeEdge, stored: set[Joint], wanted: set[Joint]) -> None:
        source, target = self._node(path, edge.source), self._node(edge.path, edge.symbol)
        wanted.add(joint := (source.key, edge.relation, target.key))
        if source.key != target.key and joint not in stored:
            is_new = self._call.write.link(source, target, edge.relation, strength=1.0, origin=ORIGIN)[1]
            self.changes.edges_added += is_new
            self._writes += is_new

    def _unlink(self, edge_id: str, unless_into: Container[str | None] = ()) -> None:
        if (edge := self._graph.edges.get(edge_id)) and not edge.removed:
            ends = self._graph.nodes.by_keys([edge.source_key, edge.target_key])
            if all(map(self._call.gate.may_read, ends)) and ends[1].import_key not in unless_into:
                self._call.write.update_edge(edge, "unlinked", removed=True)
                self.changes.edges_removed += 1
                self._writes += 1

    def _retire(self, key: int) -> None:
        """A name that anything else refers to stays, without the edges that parsing gave it."""
        for node in filter(self._call.gate.may_read, self._graph.nodes.by_keys([key])):
            for edge in self._graph.edges.touching([key]):
                if edge.origin == ORIGIN:
                    self._unlink(edge.id)
            if node.recallable or self._graph.edges.touching([key], limit=1):
                self._call.write.update(node, "ingested", import_key=None)
            else:
                self._call.write.update(node, "forgotten", import_key=None, forgotten_at=self._call.now)
            self._nodes.pop(node.text, None)
            self._writes += 1


HANDLERS = [bind(CODE_FILES, known_files), bind(CODE_STORE, store)]
