"""Works out which nodes the ends of a new edge mean. Labels may repeat, so files tell them apart."""

from collections import defaultdict

from vault.access.call import Call
from vault.access.edge_writer import Link
from vault.errors import Invalid, Rejected
from vault.features.runs.findings.fields import FOUND_IN, file_of
from vault.features.runs.findings.lookup import labelled, labelled_among, survivor_of
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.run_graph import RunGraph
from vault.model.graph import SUPERSEDES, Content, Node
from vault.model.vocabulary import Level, NodeType
from vault.operations.runs.findings import NewGraphEdge, NewGraphNode

_MOST_IDS_SUGGESTED = 5


class Linker:
    """Stores one request's edges, inside its transaction."""

    def __init__(self, call: Call, graph: RunGraph, paths: PathNormaliser) -> None:
        self._call = call
        self._graph = graph
        self._paths = paths
        self._in_request: defaultdict[str, list[Node]] = defaultdict(list)
        self._known: dict[tuple[str, bool], list[Node]] = {}
        self._ids_in_request: set[str] = set()
        self._at_hand: dict[str, list[Node]] = {}
        """By folded label, where the request holds every node of the graph that has it."""
        self._by_file: dict[str, defaultdict[str | None, list[Node]]] = {}
        self.placeholders: list[str] = []

    def introduce(self, given: list[NewGraphNode], stored: list[tuple[Node, bool]]) -> None:
        """Notes the nodes of this request. A new one takes over from a placeholder with its label."""
        call, space_id = self._call, self._graph.space.id
        by_key = {node.key: node for node, _ in stored}
        namesakes = call.graph.nodes.keys_by_name(
            space_id, [node.text.casefold() for node in by_key.values()]
        )
        for name, keys in namesakes.items():
            if all(key in by_key for key in keys):
                self._at_hand[name] = [by_key[key] for key in keys]
        for new, (node, is_new) in zip(given, stored, strict=True):
            call.db.give_way()
            self._ids_in_request.add(node.id)
            for name in {self._paths.label(new.label), new.id or ""} - {""}:
                self._in_request[name].append(node)
            if is_new and node.text.casefold() not in self._at_hand:
                for waiting in labelled(call, [node.space], node.text, only_placeholders=True):
                    call.write.move_edges(waiting, node)
                    call.write.update(waiting, "deduplicated", merged_into=node.id)

    def link(self, edges: list[NewGraphEdge]) -> list[bool]:
        """Stores an edge for each pair of nodes that these name, and says of each whether it is new."""
        links = []
        for number, edge in enumerate(edges):
            self._call.db.give_way()
            try:
                pairs = self._pairs(edge)
            except (Invalid, Rejected) as refusal:
                raise type(refusal)(f"edges[{number}]: {refusal.message}") from None
            links += [
                Link(source, target, edge.type, edge.strength, "manual", edge.valid_from, edge.valid_to)
                for source, target in pairs
                # Two wordings that were merged leave nothing to relate.
                if source.id != target.id or (edge.source == edge.target and edge.type != SUPERSEDES)
            ]
        return [is_new for _, is_new in self._call.write.link_all(links)]

    def _pairs(self, edge: NewGraphEdge) -> list[tuple[Node, Node]]:
        source_name, target_name = self._paths.label(edge.source), self._paths.label(edge.target)
        sources = self._meant_by(source_name, inherited=False)
        targets = self._meant_by(target_name, inherited=edge.type == SUPERSEDES)
        if edge.type == FOUND_IN:
            files = {file_of(target) or target.text for target in targets}
            if located := self._in_files(source_name, sources, files):
                sources = self._from_request(located)
                return [(one, self._one("target", target_name, targets, [one])) for one in sources]
        source = self._one("source", source_name, self._from_request(sources), targets)
        others = [target for target in targets if target.id != source.id]
        return [(source, self._one("target", target_name, others or targets, [source]))]

    def _in_files(self, name: str, nodes: list[Node], files: set[str]) -> list[Node]:
        """The nodes in these files. A linter gives thousands one label, so they are grouped only once."""
        if name not in self._by_file:
            self._by_file[name] = defaultdict(list)
            for node in nodes:
                self._by_file[name][file_of(node)].append(node)
        return [node for file in sorted(files) for node in self._by_file[name][file]]

    def _from_request(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if node.id in self._ids_in_request] or nodes

    def _one(self, end: str, name: str, nodes: list[Node], other_end: list[Node]) -> Node:
        nodes = self._from_request(nodes)
        if len(nodes) == 1:
            return nodes[0]
        for place in (lambda n: file_of(n) or n.text, lambda n: (file_of(n), n.metadata.get("line"))):
            near = [place(other) for other in other_end]
            nodes = [node for node in nodes if place(node) in near] or nodes
        if len({(node.type, file_of(node), repr(node.metadata.get("line"))) for node in nodes}) > 1:
            ids = ", ".join(node.id for node in nodes[:_MOST_IDS_SUGGESTED])
            raise Invalid(
                f"{end}: {len(nodes)} nodes have that label; give an id instead ({ids}). "
                "A node in the same request can be given an id of your own"
            )
        return nodes[-1]

    def _meant_by(self, name: str, *, inherited: bool) -> list[Node]:
        if (name, inherited) not in self._known:
            spaces = self._graph.space_ids if inherited else [self._graph.space.id]
            at_hand = None if inherited else self._at_hand.get(name.casefold())
            namesakes = at_hand or self._call.graph.nodes.named(spaces, name)
            found = [*labelled_among(self._call, namesakes, name), *self._in_request.get(name, [])]
            nodes = list({node.id: node for node in found}.values()) or self._fallback(name, spaces)
            self._known[name, inherited] = [node for node in nodes if not node.placeholder] or nodes
        return self._known[name, inherited]

    def _fallback(self, name: str, spaces: list[str]) -> list[Node]:
        """The nodes for a name that is no label: by id, by the label as filtered, or a new placeholder."""
        call = self._call
        if (node := call.graph.nodes.get(name)) and node.space in self._graph.space_ids:
            node = survivor_of(call, node)
            if call.gate.may_read(node):
                if node.space not in spaces:
                    raise Invalid("that id is the parent run's, whose nodes can only be superseded")
                return [node]
        filtered = call.screen(Content(text=name), self._graph.space, Level.NORMAL, NodeType.ENTITY)
        if filtered.visible.text != name and (nodes := labelled(call, spaces, filtered.visible.text)):
            return nodes
        self.placeholders.append(filtered.visible.text)
        return [call.write.entity(self._graph.space, name, placeholder=True)]
