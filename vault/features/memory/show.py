"""One memory, with its provenance, links and history."""

from vault.access.call import Call
from vault.access.views import memory_fields
from vault.model.graph import Node
from vault.model.views import Link, MemoryDetail, Revision
from vault.operations.memory import OneMemory
from vault.storage.changes import Change
from vault.text.passage import beginning

_MOST_LINKS = 50
_MOST_EDGES_READ = 1000
_LINK_TEXT = 200


def show(call: Call, request: OneMemory) -> MemoryDetail:
    def read() -> MemoryDetail:
        with call.db.reading():
            return _detail(call, request)

    return call.marks.settled(read)


def _detail(call: Call, request: OneMemory) -> MemoryDetail:
    node = call.gate.require(call.gate.find(request.id))
    links, more_links = _links(call, node)
    changes = call.graph.log.of([node.id])
    return MemoryDetail(
        **memory_fields(call, node),
        type=node.type,
        space=node.space,
        importance=node.importance,
        author=node.author,
        agents=[node.author, *node.agents],
        created_at=node.created_at,
        state=node.state(call.now),
        expires_at=node.expires_at,
        fate=node.fate,
        pinned=call.governance.countdown.is_pinned(node),
        muted=node.muted,
        ttl_at=node.ttl_at,
        links=links,
        more_links=more_links,
        history=[
            Revision(at=change.at, agent=change.agent, change=_describe(change) if number else "stored")
            for number, change in enumerate(changes)
        ],
    )


def _links(call: Call, node: Node) -> tuple[list[Link], int]:
    graph = call.graph
    edges = graph.edges.touching([node.key], limit=_MOST_EDGES_READ)
    far_keys = [edge.target_key if edge.source_key == node.key else edge.source_key for edge in edges]
    far = {other.key: other for other in graph.nodes.by_keys(far_keys) if call.gate.may_read(other)}
    readable = [(edge, far[key]) for edge, key in zip(edges, far_keys, strict=True) if key in far]
    links = [
        Link(
            type=edge.type,
            outgoing=edge.source_key == node.key,
            id=other.id,
            text=beginning(call.gate.require(other, as_use=False).text, _LINK_TEXT),
            valid_from=edge.valid_from,
            valid_to=edge.valid_to,
        )
        for edge, other in readable[:_MOST_LINKS]
    ]
    return links, len(readable) - len(links)


def _describe(change: Change) -> str:
    """Names what changed, and not to what: the old values have not passed the gate."""
    if change.action == "add":
        return (
            "worked"
            if "successes" in change.body
            else "failed"
            if "failures" in change.body
            else "stored again"
        )
    if "forgotten_at" in change.body:
        return "forgotten" if change.body["forgotten_at"] else "brought back"
    if "superseded_by" in change.body:
        return "superseded" if change.body["superseded_by"] else "reinstated"
    if "pinned" in change.body:
        return "pinned" if change.body["pinned"] else "unpinned"
    if "upheld" in change.body:
        return "judged by the person"
    if "kept_until" in change.body:
        return "extended"
    if "restored_at" in change.body:
        return "restored from the archive"
    return "changed " + ", ".join(name.replace("_", " ") for name in change.body)
