"""All that is known of one file, in groups. Its cost follows the file, not the vault."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.access.gate import Admitted
from vault.errors import Invalid, NotFound
from vault.features.files.imported import imported_from
from vault.features.files.places import File, Places
from vault.features.rules.globs import matches
from vault.features.rules.rulebook import Rulebook
from vault.features.runs.findings.fields import FOUND_IN, reporters, severity_of, status_of
from vault.features.runs.findings.lookup import superseded_among
from vault.graph.paths import Role, paths_of
from vault.model.graph import BETWEEN_TURNS, Node
from vault.model.triage import Status
from vault.model.vocabulary import NodeType
from vault.operations.files import GROUPS, FileEntry, FilePage, FileRequest, Group
from vault.operations.ingest import PREFIX
from vault.text.file_names import as_file, spelled
from vault.text.passage import beginning

_LONGEST = 2000
_ACROSS: dict[tuple[str, bool], Group] = {
    ("calls", False): "callers",
    ("inherits", False): "callers",
    ("imports", False): "importers",
    ("imports", True): "imports",
}
"""By an edge's type, and whether it leaves the file."""


class _Tie(NamedTuple):
    """A readable node that is not yet admitted, and what it has to do with the file."""

    node: Node
    note: str = ""


def file_page(call: Call, request: FileRequest) -> FilePage:
    if (path := spelled(request.path)) is None:
        raise Invalid("path: names no file; give one such as src/app.py")
    if request.project and not call.graph.projects.get(request.project):
        raise NotFound("no project has that id; choose the file from the list again")
    places = Places(call)
    file = places.file(path, request.project and call.graph.directory.head(request.project))
    groups = _Gathering(call, places, file).groups()
    start = offset_in(request.cursor) if request.group else 0
    end = start + request.limit
    return FilePage(
        file=places.ref(file),
        folders=places.folders(file.project),
        counts={group: len(groups[group]) for group in GROUPS},
        entries=[
            _entry(call, group, call.gate.require(node, as_use=False), note)
            for group in ([request.group] if request.group else GROUPS)
            for node, note in groups[group][start:end]
        ],
        next_cursor=cursor_at(end) if request.group and end < len(groups[request.group]) else None,
    )


class _Gathering:
    def __init__(self, call: Call, places: Places, file: File) -> None:
        self._call, self._places, self._file = call, places, file
        keys: defaultdict[Role, list[int]] = defaultdict(list)
        for use in places.uses(file):
            keys[use.role] += call.graph.paths.keys(*use)
        self._nodes = defaultdict(list, {role: self._readable(some) for role, some in keys.items()})
        self._names = {node.key: node for node in (*self._nodes["code"], *self._nodes["name"])}
        edges = call.graph.edges.touching(self._names)
        self._edges = [edge for edge in edges if edge.is_valid(call.now)]
        ends = {key for edge in self._edges for key in (edge.source_key, edge.target_key)}
        self._others = {node.key: node for node in self._readable(list(ends - self._names.keys()))}

    def groups(self) -> defaultdict[Group, list[_Tie]]:
        groups = self._code()
        groups["rules"] = rules = self._rules()
        ruling = {rule.node.key for rule in rules}
        groups["memories"] = [tie for tie in self._memories() if tie.node.key not in ruling]
        sessions = sorted(self._nodes["session"], key=lambda node: node.happened_at, reverse=True)
        groups["sessions"] = [_Tie(node, "changed it") for node in sessions]
        groups["findings"] = self._findings()
        return groups

    def _readable(self, keys: list[int]) -> list[Node]:
        nodes = self._call.graph.nodes.by_keys(dict.fromkeys(keys))
        return self._call.gate.visible(node for node in nodes if not node.superseded_at)

    def _linked(self, node_type: NodeType, edge_type: str | None = None) -> list[Node]:
        """The nodes with an edge to the file, or to one of its symbols."""
        sources = (self._others.get(e.source_key) for e in self._edges if edge_type in (None, e.type))
        return [node for node in sources if node and node.type is node_type]

    def _memories(self) -> list[_Tie]:
        """Those about it, those that name it, then those from it. Of each, the newest first."""
        call, places, file = self._call, self._places, self._file
        name = posixpath.basename(file.path)
        naming = call.graph.paths.keys_naming(name, places.stores(file.project))
        if naming and name != file.path and places.called(name, file.project) != [file]:
            naming = []
        near = [*self._nodes["memory"], *self._readable(naming), *self._linked(NodeType.FACT)]
        ties = [
            _Tie(node, self._subject(node) or "names it")
            for node in sorted({node.key: node for node in near}.values(), key=lambda node: -node.key)
        ]
        ties.sort(key=lambda tie: tie.note == "names it")
        imported = sorted(set(imported_from(call, places, file)) - {node.key for node in near})
        return ties + [_Tie(node, "imported from it") for node in self._readable(imported)]

    def _subject(self, node: Node) -> str | None:
        for name in node.about:
            path = as_file(name)
            if path and self._places.file(path, self._places.project_of(node.space)) == self._file:
                return f"about {_symbol(name) or 'it'}"
        return None

    def _rules(self) -> list[_Tie]:
        project, path = self._file.project, self._file.path
        book = Rulebook(self._call, self._call.graph.directory.members(project) if project else ())
        return [
            _Tie(rule, ", ".join(rule.paths) + state)
            for rules, state in ((book.in_force, ""), (book.waiting, " (waits for you)"))
            for rule in rules
            if matches(rule.paths, path)
        ]

    def _findings(self) -> list[_Tie]:
        """Open ones first, and of those the most severe."""
        found = {n.key: n for n in (*self._nodes["finding"], *self._linked(NodeType.FINDING, FOUND_IN))}
        for key in superseded_among(self._call, list(found)):
            del found[key]

        def order(node: Node) -> tuple[bool, int, int, int]:
            severity, line = severity_of(node), node.metadata.get("line")
            is_settled = status_of(node) is not Status.OPEN
            return (
                is_settled,
                -severity.rank if severity else 1,
                line if isinstance(line, int) else 0,
                node.key,
            )

        spaces = self._call.graph.spaces
        return [_Tie(node, spaces[node.space].name) for node in sorted(found.values(), key=order)]

    def _code(self) -> defaultdict[Group, list[_Tie]]:
        """Its symbols, and each file or symbol elsewhere that has an edge to or from it."""
        used: defaultdict[tuple[Group, int], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for edge in self._edges:
            leaves = edge.source_key in self._names
            near, far = (edge.source_key, edge.target_key) if leaves else (edge.target_key, edge.source_key)
            group, other = _ACROSS.get((edge.type, leaves)), self._others.get(far)
            if group and other and paths_of(other)[0] in ("code", "name") and paths_of(other)[1]:
                used[group, far][edge.type].add(_symbol(self._names[near].text) or "it")
        groups: defaultdict[Group, list[_Tie]] = defaultdict(list)
        for (group, key), uses in sorted(used.items(), key=lambda each: self._others[each[0][1]].text):
            note = "; ".join(f"{verb} {', '.join(sorted(names))}" for verb, names in sorted(uses.items()))
            groups[group].append(_Tie(self._others[key], note if group == "callers" else ""))
        symbols = (node for node in self._nodes["code"] if _symbol(node.text))
        groups["symbols"] = [_Tie(node) for node in sorted(symbols, key=lambda node: node.text)]
        return groups


def _symbol(name: str) -> str:
    return name.partition("::")[2]


def _entry(call: Call, group: Group, node: Admitted, note: str) -> FileEntry:
    text = node.text.partition(BETWEEN_TURNS)[0] if node.head else node.text
    text = text if len(text) <= _LONGEST else beginning(text, _LONGEST) + "…"
    entry = FileEntry(group=group, id=node.id, text=text, note=note, sealed=node.sealed)
    if group == "symbols":
        return entry.model_copy(update={"text": _symbol(text)})
    if group in _ACROSS.values():
        return entry.model_copy(update={"text": text.removeprefix(PREFIX), "other": paths_of(node)[1][0]})
    entry.by, entry.at = ", ".join(reporters(node)), node.happened_at
    if group == "findings":
        line = node.metadata.get("line")
        entry.severity, entry.status = severity_of(node), status_of(node)
        entry.line = None if line is None else str(line)
    return entry
