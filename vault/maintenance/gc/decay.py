"""Counts stale facts, and lowers the rank of those that only their own session ever used."""

from datetime import timedelta

from vault.maintenance.gc.gc_pass import GcPass, Steps

RELEVANCE_FLOOR = 0.25
# Spares the vault a write for every stale fact in every run.
_SMALLEST_FALL = 0.02
_KEYS_A_STEP = 200
_WRITES_A_STEP = 20


def decay(gc_pass: GcPass) -> Steps:
    place = 0
    while place < len(gc_pass.services.indexes.catalog):
        with gc_pass.services.db.transaction(durable=False):
            place = _step(gc_pass, place)
        yield


def _step(gc_pass: GcPass, place: int) -> int:
    """Returns the last key that it dealt with."""
    call, gate, rules = gc_pass.as_keeper(), gc_pass.as_caller().gate, gc_pass.services.policy.gc
    stale_since = (call.now - timedelta(days=rules.stale_after_days)).timestamp()
    half_life = timedelta(days=rules.decay_half_life_days).total_seconds()
    stale = call.graph.nodes.stale_facts(place, place + _KEYS_A_STEP, stale_since, call.now.timestamp())
    writes = 0
    for key, used_at, sole_user, relevance, label in stale:
        if call.graph.spaces[label.space].kind != "store" or not gate.may_read_label(label):
            continue
        gc_pass.report.stale += 1
        target = max(RELEVANCE_FLOOR, 0.5 ** ((stale_since - used_at) / half_life))
        if sole_user is None or relevance - target < _SMALLEST_FALL:
            continue
        nodes = [node for node in call.graph.nodes.by_keys([key]) if not (node.pinned or node.is_rule)]
        gc_pass.report.decayed += len(nodes)
        if not gc_pass.report.dry_run:
            call.write.set_local(nodes, relevance=target)
        if (writes := writes + 1) == _WRITES_A_STEP:
            return key
    return place + _KEYS_A_STEP
