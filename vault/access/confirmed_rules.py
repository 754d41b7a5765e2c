"""An agent's change to a confirmed rule waits for a person. `Writer` asks here before each change."""

from typing import TYPE_CHECKING

from vault.access.scope import WriteNeedsApproval
from vault.model.caller import KEEPER
from vault.model.graph import Node

if TYPE_CHECKING:
    from vault.access.call import Call

# What it says, where it applies, who may read it, its place in the briefing and whether it stands.
_GUARDED = (
    *("title", "metadata", "always", "paths", "confirmed", "level", "stub_level", "importance"),
    *("ttl_at", "forgotten_at", "superseded_at", "superseded_by", "merged_into"),
)


def check_change(call: "Call", old: Node, new: Node | None) -> None:
    """`new` is None for a purge. No approval that was given for a time covers it."""
    caller = call.caller
    if not old.confirmed or caller is KEEPER or caller.is_reviewer:
        return
    is_changed = new is None or any(getattr(old, name) != getattr(new, name) for name in _GUARDED)
    if is_changed and call.governance.approvals.released is not caller:
        store = call.graph.label(call.graph.spaces[old.space])
        raise WriteNeedsApproval(
            store, old.id, call.gate.redacted(old).text if call.gate.may_read(old) else ""
        )
