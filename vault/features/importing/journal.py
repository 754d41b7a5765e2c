"""What each import did, by ids alone, so that it can be taken back. It is this replica's own."""

import json
from itertools import count, takewhile
from typing import Literal, NamedTuple

from vault.access.call import Call
from vault.access.scope import check_write
from vault.errors import Conflict, NotFound
from vault.features.retention.corrections import reinstate
from vault.model.graph import ABOUT, Node
from vault.operations.importing import ImportUndone, UndoImport

Action = Literal["added", "linked", "joined", "left", "retired", "switched"]
"""A node or an edge was added; a fact joined or left a file, left recall, or had `always` switched."""


class Step(NamedTuple):
    action: Action
    id: str
    file: str = ""


def record(call: Call, import_id: str | None, steps: list[Step]) -> None:
    if import_id is not None:
        pages = call.db.local(_name(call, import_id)) or 0
        if steps:
            call.db.set_local(_name(call, import_id, pages), json.dumps(steps))
        call.db.set_local(_name(call, import_id), int(pages) + bool(steps))


def undo_import(call: Call, request: UndoImport) -> ImportUndone:
    if call.db.local(_name(call, request.import_id)) is None:
        raise NotFound("no import has that id here; undo it in the project and on the machine where it ran")
    if call.db.local(undone := _name(call, request.import_id, "undone")):
        raise Conflict("that import was already taken back; import its files again to redo it")
    pages = takewhile(bool, (call.db.local(_name(call, request.import_id, page)) for page in count()))
    steps = [Step(*step) for page in pages for step in json.loads(page)]
    reply = ImportUndone(import_id=request.import_id)
    # Names last, when it is known whether anything is still about them.
    added = [step for step in reversed(steps) if step.action == "added"]
    for step in (*(step for step in reversed(steps) if step.action != "added"), *added):
        if step.action == "linked":
            reply.unlinked += _unlink(call, step.id)
        elif node := _changeable(call, call.graph.nodes.get(step.id)):
            _take_back(call, step, node, reply)
    call.db.set_local(undone, 1)
    return reply


def _take_back(call: Call, step: Step, node: Node, reply: ImportUndone) -> None:
    match step.action:
        case "joined":
            call.write.update(node, "imported", files=[file for file in node.files if file != step.file])
        case "left":
            call.write.update(node, "imported", files=sorted({*node.files, step.file}))
        case "switched":
            call.write.update(node, "imported", always=not node.always)
        case "retired" if node.superseded_at:
            reply.restored.append(reinstate(call, node).id)
        case "added" if not (node.pinned or node.files or _is_spoken_of(call, node)):
            reply.forgotten.append(call.write.update(node, "forgotten", forgotten_at=call.now).id)


def _is_spoken_of(call: Call, node: Node) -> bool:
    edges = call.graph.edges.touching([node.key], "inbound")
    facts = call.graph.nodes.by_keys(edge.source_key for edge in edges if edge.type == ABOUT)
    return any(not fact.hidden for fact in facts)


def _unlink(call: Call, edge_id: str) -> bool:
    edge = call.graph.edges.get(edge_id)
    ends = call.graph.nodes.by_keys([edge.source_key, edge.target_key]) if edge else []
    if edge is None or edge.removed or not all(_changeable(call, end) for end in ends):
        return False
    call.write.update_edge(edge, "unlinked", removed=True)
    return True


def _changeable(call: Call, node: Node | None) -> Node | None:
    """None for what is gone. One that the caller may not change stops the whole undo."""
    if node is None or node.is_gone(call.now):
        return None
    call.gate.check(node)
    check_write(call, call.graph.spaces[node.space], node.id)
    return node


def _name(call: Call, import_id: str, part: object = "pages") -> str:
    return f"import:{call.graph.ids.id_for('journal', call.caller.project_id, import_id)}:{part}"
