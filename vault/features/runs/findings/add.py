"""Adding nodes and edges to a run graph, all or none."""

from typing import Any, Literal

from vault.access.call import Call
from vault.errors import Invalid, Limit, Rejected
from vault.features.runs.findings.coverage import note_analysed
from vault.features.runs.findings.fields import FOCUS, REVIEWED_BY, classification
from vault.features.runs.findings.fusion import Fusion
from vault.features.runs.findings.linker import Linker
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.findings.triage import note_reported
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.governance.classification.screening import Screened
from vault.model.events import EventType
from vault.model.graph import Content, Node
from vault.model.vocabulary import Level, NodeType
from vault.operations.runs.findings import AddedNode, AddedToGraph, AddRequest, NewGraphNode

_EXPECTED_OF_A_FINDING = ("file", "line", "severity")
_MOST_WARNINGS = 100


def add(call: Call, request: AddRequest) -> AddedToGraph:
    """Stores a batch. It opens its own transaction, or joins the caller's."""
    graph, paths = open_graph(call, request.graph_id, write=True), PathNormaliser(call)
    marks = [
        NewGraphNode(type="entity", label=file, metadata={"reviewed": True}) for file in request.reviewed
    ]
    given = [*request.nodes, *marks]
    if not given and not request.edges:
        raise Invalid("nodes: there is nothing to add; give nodes, edges or reviewed")
    # Scanning and embedding are slow, so they come before the transaction.
    drafts = [_screen(call, graph, paths, request, new, number) for number, new in enumerate(given)]
    fusion = Fusion(call, graph)
    fusion.prepare(drafts)
    with call.db.transaction():
        graph = open_graph(call, request.graph_id, write=True)
        if graph.space.id != fusion.space.id:
            call.refresh()
            return add(call, request)
        with call.write.batch():
            stored = fusion.store(drafts)
            # A later node of the request may have become the wording that is served.
            stored = [(fusion.survivor(node), is_new) for node, is_new in stored]
            linker = Linker(call, graph, paths)
            linker.introduce(given, stored)
            links = linker.link(request.edges)
        nodes_added = sum(is_new for _, is_new in stored)
        check_caps(call, graph, nodes=bool(nodes_added or linker.placeholders), edges=any(links))
        note_analysed(call, graph, (node for node, _ in stored))
        note_reported(call, (node for node, is_new in stored if not is_new))
        call.publish(EventType.GRAPH_CHANGED, None, space=graph.space.id)
        return AddedToGraph(
            graph_id=graph.space.name,
            nodes_added=nodes_added,
            nodes_merged=len(stored) - nodes_added,
            edges_added=sum(links),
            edges_merged=len(links) - sum(links),
            nodes=[
                _outcome(node, screened, is_new)
                for (screened, _), (node, is_new) in zip(drafts, stored, strict=True)
            ],
            placeholders=linker.placeholders,
            warnings=[*fusion.warnings, *_warnings(drafts)],
        )


def check_caps(call: Call, graph: RunGraph, *, nodes: bool = True, edges: bool = True) -> None:
    """Refuses a graph over its caps. Call it after writing, so that the whole batch is rolled back."""
    caps: list[tuple[bool, Literal["nodes", "edges"], int]] = [
        (nodes, "nodes", graph.settings.max_nodes),
        (edges, "edges", graph.settings.max_edges),
    ]
    for has_grown, table, most in caps:
        if has_grown and call.graph.contents.count(graph.space.id, table) > most:
            raise Limit(
                f"{table}: the graph would exceed its max_{table} of {most}, so nothing was stored. "
                f"Add fewer, or create a graph with a higher max_{table}"
            )


def _screen(
    call: Call, graph: RunGraph, paths: PathNormaliser, request: AddRequest, new: NewGraphNode, number: int
) -> tuple[Screened, NodeType]:
    is_mark = number >= len(request.nodes)
    place = f"reviewed[{number - len(request.nodes)}]" if is_mark else f"nodes[{number}]"
    if request.enforce_classification and new.classification is None and not is_mark:
        raise Rejected(
            f"{place}.classification: is required by enforce_classification; "
            "give public, internal or restricted"
        )
    shared = {"agent": request.agent or call.caller.agent, "agent_type": request.agent_type}
    given = new.model_copy(update={"label": paths.file(new.label)}) if is_mark else new
    try:
        return screen_node(call, graph, paths, given, shared | {"focus": request.focus}), NodeType(new.type)
    except Rejected as refusal:
        raise Rejected(f"{place}: {refusal.message}") from None


def screen_node(
    call: Call, graph: RunGraph, paths: PathNormaliser, new: NewGraphNode, defaults: dict[str, str | None]
) -> Screened:
    """`defaults` stand in where its metadata has none."""
    node_type = NodeType(new.type)
    metadata = {name: value for name, value in defaults.items() if value} | new.metadata
    if "file" in metadata:
        metadata["file"] = paths.file(metadata["file"])
    label = paths.label(new.label) if node_type in (NodeType.ENTITY, NodeType.DATA) else new.label.strip()
    content = Content(text=label, metadata=metadata, tags=_tags(node_type, metadata))
    level = Level(new.classification) if new.classification else None
    return call.screen(content, graph.space, level, node_type)


def _tags(node_type: NodeType, metadata: dict[str, Any]) -> list[str]:
    """The focus and reviewer tags. Tags merge as a union, so they outlast the next agent's metadata."""
    is_mark = node_type is NodeType.ENTITY and str(metadata.get("reviewed")).lower() == "true"
    if not is_mark and node_type is not NodeType.FINDING:
        return []
    focus = metadata.get("focus", [])
    tags = [f"{FOCUS}{one}" for one in (focus if isinstance(focus, list) else [focus])]
    return [*tags, REVIEWED_BY + metadata["agent"]] if is_mark else tags


def _outcome(node: Node, screened: Screened, is_new: bool) -> AddedNode:
    """What became of one given node. It echoes the caller's own wording, so the reply is no read."""
    return AddedNode(
        id=node.id,
        type=node.type,
        label=screened.visible.text,
        classification=classification(node.level),
        status="added" if is_new else "merged",
    )


def _warnings(drafts: list[tuple[Screened, NodeType]]) -> list[str]:
    warnings = []
    for number, (screened, node_type) in enumerate(drafts):
        warnings += [f"nodes[{number}]: {warning}" for warning in screened.warnings]
        missing = [name for name in _EXPECTED_OF_A_FINDING if name not in screened.visible.metadata]
        if node_type is NodeType.FINDING and missing:
            warnings.append(f"nodes[{number}]: stored, but its metadata lacks {', '.join(missing)}.")
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"And {more} more."] if more > 0 else warnings
