"""Admitted nodes, as callers are shown them."""

from typing import Any

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.model.skills import record_of, steps_of
from vault.model.views import Memory
from vault.model.vocabulary import State


def memory_fields(call: Call, node: Admitted) -> dict[str, Any]:
    space = call.graph.spaces[node.space]
    # An agent is spared the name of its own project.
    is_named = call.caller.is_reviewer or call.gate.is_linked(space)
    return {
        "id": node.id,
        "text": node.text,
        "level": node.level,
        "tier": node.tier,
        "sealed": node.sealed,
        "metadata": node.metadata,
        "location": space.location,
        "context": space.name,
        "at": node.happened_at,
        "project": call.graph.project_name(space) if is_named else None,
        "title": node.title,
        "kind": node.kind,
        "about": node.about,
        "tags": node.tags,
        "category": node.category,
        "session": node.sessions[0] if node.sessions else None,
        "steps": steps_of(node),
        "record": record_of(node),
        "derived_from": node.derived_from if node.is_consolidated else [],
        "dormant": node.state(call.now) is State.DORMANT,
        "superseded_by": node.superseded_by,
        **call.marks.of(node)._asdict(),
    }


def memory_view(call: Call, node: Admitted, **ranking: Any) -> Memory:
    return Memory(**memory_fields(call, node), **ranking)
