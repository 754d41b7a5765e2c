"""Keeps agents from wearing a person down with requests."""

from math import ceil

from vault.access.call import Call
from vault.errors import Denied
from vault.governance.approval_queue import Claim

MOST_OPEN_REQUESTS = 100
"""Of all agents together, since one agent can claim any number of names."""


def check_room(call: Call, claim: Claim, memory: str | None, space: str | None) -> None:
    """Refuses a new request. Those that are already open are not affected."""
    if reason := _too_soon(call, claim) or _too_many(call, claim):
        call.audit_later("denied", None, memory=memory, space=space, by="supervisor", reason=reason)
        raise Denied(f"Access denied: {reason}")


def _too_soon(call: Call, claim: Claim) -> str | None:
    denied_at = call.governance.approvals.denied_at.get((claim.subject, *claim.asker))
    if denied_at is None:
        return None
    left = call.policy.supervisor.denial_cooldown_seconds - (call.now - denied_at).total_seconds()
    return f"a person denied this, and it can't be asked again for {ceil(left)} s" if left > 0 else None


def _too_many(call: Call, claim: Claim) -> str | None:
    # Held writes never lapse, so they are counted apart and can't crowd out a request for a secret.
    is_write = claim.kind == "write"
    waiting = [e.claim for e in call.governance.approvals.pending() if (e.claim.kind == "write") == is_write]
    most = call.policy.supervisor.max_open_requests
    what = "held writes" if is_write else "open requests"
    if sum(other.asker == claim.asker for other in waiting) >= most:
        return f"this agent has too many {what} (the limit is {most}); wait for a person to answer one"
    if len(waiting) >= max(most, MOST_OPEN_REQUESTS):
        return f"the queue has too many {what}; wait for a person to answer some"
    return None
