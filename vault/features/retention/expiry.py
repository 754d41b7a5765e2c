"""Acts on countdowns: warns, records dormancy and archiving, and deletes.

The gate never waits for this: it goes by the time alone. A deletion that the policy orders waits until
its warning has stood by `Uptime`, so a test must move the clock a day at most between two steps.
"""

from collections import Counter
from collections.abc import Collection
from typing import Literal

from vault.access.call import Call
from vault.features.retention.corrections import end_correction
from vault.model.events import EventType
from vault.model.graph import Node
from vault.model.times import format_time
from vault.model.vocabulary import Fate, State

Outcome = Literal["warned", "dormant", "archived", "deleted"]

_PREVIEW_BATCH = 500


def expire_step(
    call: Call, tally: Counter[str], *, limit: int = 50, space_ids: Collection[str] | None = None
) -> bool:
    """Acts on one batch of countdowns as the keeper, in those spaces or all. True while more remains."""
    done: Counter[str] = Counter()
    with call.db.transaction():
        call.refresh()
        uptime = call.governance.countdown.uptime.advance(call.now)
        for key in call.graph.retention.to_review(call.now, uptime, space_ids, limit):
            # One at a time, since a purge may take others along; counted afresh, in case the policy changed.
            for node in call.write.set_local(call.graph.nodes.by_keys([key])):
                if outcome := _outcome(call, node, uptime):
                    _carry_out(call, node, outcome, uptime)
                    done[outcome] += 1
        has_more = bool(call.graph.retention.to_review(call.now, uptime, space_ids, 1))
    tally.update(done)
    return has_more


def preview_expiry(call: Call, space_ids: Collection[str] | None = None) -> Counter[str]:
    """What `expire_step` would do now. It changes nothing."""
    with call.db.transaction():
        uptime = call.governance.countdown.uptime.at(call.now)
        keys = call.graph.retention.to_review(call.now, uptime, space_ids, -1)
    tally: Counter[str] = Counter()
    for start in range(0, len(keys), _PREVIEW_BATCH):
        with call.db.transaction():
            for node in call.graph.nodes.by_keys(keys[start : start + _PREVIEW_BATCH]):
                call.governance.countdown.set(node, call.now)
                if outcome := _outcome(call, node, uptime):
                    tally[outcome] += 1
    return tally


def _outcome(call: Call, node: Node, uptime: float) -> Outcome | None:
    if node.expires_at is None:
        return None
    if node.is_past_ttl(call.now):
        return "deleted"
    warn_at = call.governance.countdown.warn_at(node)
    if node.is_due(call.now):
        if node.fate is not Fate.DELETED:
            state = node.state(call.now)
            return None if state is node.recorded else "dormant" if state is State.DORMANT else "archived"
        if warn_at is None or (node.erasable_uptime is not None and node.erasable_uptime <= uptime):
            return "deleted"
    return "warned" if node.warned_uptime is None and warn_at and warn_at <= call.now else None


def _carry_out(call: Call, node: Node, outcome: Outcome, uptime: float) -> None:
    if outcome == "deleted":
        cause = "forgotten" if node.forgotten_at else "ttl" if node.is_past_ttl(call.now) else "expired"
        end_correction(call, node)
        call.write.purge(node, cause)
    elif outcome == "warned":
        call.write.set_local([node], warned_uptime=uptime)
        end = {"fate": node.fate, "expires_at": node.expires_at and format_time(node.expires_at)}
        call.audit("warned", node, **end)
        call.publish(EventType.RETENTION_WARNING, node, **end)
    else:
        call.write.set_local([node], recorded=State(outcome))
        call.audit(outcome, node)
        call.publish(EventType.FACT_CHANGED, node)
