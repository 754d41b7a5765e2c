"""When each agent was last briefed. It is this replica's own note, outside the change log."""

from datetime import datetime
from functools import partial
from hashlib import sha256

from vault.access.call import Call
from vault.features.briefing.memories import CurrentMemories
from vault.model.base import Model
from vault.operations.base import Scoped


class Visit(Model):
    at: datetime
    last_key: int
    last_change: int


def this_visit(call: Call) -> Visit:
    last_key, last_change = call.graph.stores.high_water_marks()
    return Visit(at=call.now.replace(microsecond=0), last_key=last_key, last_change=last_change)


def last_visit(call: Call, scope: Scoped) -> Visit | None:
    noted = call.db.local(_name(call, scope))
    return Visit.model_validate_json(noted) if noted else None


def note_visit(call: Call, scope: Scoped, visit: Visit) -> None:
    call.db.defer(partial(call.db.set_local, _name(call, scope), visit.model_dump_json()))


def forgotten_since(memories: CurrentMemories, visit: Visit) -> int:
    counts = memories.call.graph.stores.forgotten_since(visit.last_key, visit.last_change)
    may_read = memories.call.gate.may_read_label
    return sum(count for label, count in counts if label.space in memories.spaces and may_read(label))


def _name(call: Call, scope: Scoped) -> str:
    """A narrowed briefing is a visit of its own, so it hides no news from the whole one."""
    who = (call.caller.agent, call.caller.project_id, scope.location, scope.context, scope.space)
    return f"visit:{sha256(repr(who).encode()).hexdigest()[:32]}"
