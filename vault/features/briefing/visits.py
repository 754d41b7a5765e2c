"""When each agent was last briefed. It is this replica's own note, outside the change log."""

from datetime import datetime
from hashlib import sha256

from vault.access.call import Call
from vault.errors import Unavailable
from vault.features.briefing.memories import CurrentMemories
from vault.model.base import Model
from vault.model.label import Label
from vault.model.vocabulary import Level, Tier
from vault.operations.base import Scoped

_PROBLEM = "briefing visits"
_FORGOTTEN = """SELECT space, read_level, tier, author, count(*) FROM nodes WHERE hidden AND fate = 'deleted'
    AND recallable AND key <= ? AND EXISTS (SELECT 1 FROM changes WHERE subject = nodes.id AND seq > ?)
    GROUP BY 1, 2, 3, 4"""


class Visit(Model):
    at: datetime
    last_key: int
    last_change: int


def this_visit(call: Call) -> Visit:
    return Visit(
        at=call.now.replace(microsecond=0),
        last_key=call.db.value("SELECT max(key) FROM nodes") or 0,
        last_change=call.db.value("SELECT max(seq) FROM changes") or 0,
    )


def last_visit(call: Call, scope: Scoped) -> Visit | None:
    noted = call.db.local(_name(call, scope))
    return Visit.model_validate_json(noted) if noted else None


def note_visit(call: Call, scope: Scoped, visit: Visit) -> None:
    """A full disk must not stop reads."""
    try:
        with call.db.transaction(durable=False):
            call.db.set_local(_name(call, scope), visit.model_dump_json())
    except Unavailable as error:
        call.background.problems[_PROBLEM] = error.message
    else:
        call.background.problems.pop(_PROBLEM, None)


def forgotten_since(memories: CurrentMemories, visit: Visit) -> int:
    rows = memories.call.db.rows(_FORGOTTEN, (visit.last_key, visit.last_change))
    return sum(
        count
        for space, level, tier, author, count in rows
        if space in memories.spaces
        and memories.call.gate.may_read_label(Label(space, Level(level), Tier(tier), author))
    )


def _name(call: Call, scope: Scoped) -> str:
    """A narrowed briefing is a visit of its own, so it hides no news from the whole one."""
    who = (call.caller.agent, call.caller.project_id, scope.location, scope.context, scope.space)
    return f"visit:{sha256(repr(who).encode()).hexdigest()[:32]}"
