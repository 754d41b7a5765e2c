"""The reviewer's verdicts on facts in doubt, and taking them back. Each request is applied whole or not."""

from vault.access.call import Call
from vault.features.memory.remember import settle
from vault.features.retention.corrections import corrections_after, reinstate
from vault.features.rules.writing import take_over
from vault.model.graph import Node
from vault.operations.base import Done
from vault.operations.inbox import ReinstateRequest, Replaced, ReplaceRequest, UpholdRequest


def uphold(call: Call, request: UpholdRequest) -> Done:
    for node_id, evidence in zip(request.ids, request.evidence, strict=True):
        node = call.gate.find(node_id)
        upheld = {*node.upheld, *evidence} if request.holds else set(node.upheld) - set(evidence)
        if upheld != set(node.upheld):
            call.write.override(node, "upheld" if request.holds else "doubted", upheld=sorted(upheld))
    return Done()


def replace_all(call: Call, request: ReplaceRequest) -> Replaced:
    """Pairs may share facts, so one that is kept may have been replaced by its turn: its successor stands."""
    done = Replaced(replaced=[], made_rules=[])
    for pair in request.pairs:
        old, kept = call.gate.find(pair.replaced), _latest(call, pair.kept)
        if old.superseded_by is None and old.id != kept.id:
            if take_over(call, old, settle(call, kept.id, old.id)).is_rule and not kept.is_rule:
                done.made_rules.append(kept.id)
            done.replaced.append(old.id)
    return done


def reinstate_all(call: Call, request: ReinstateRequest) -> Done:
    for node_id in request.replaced:
        if (node := call.gate.find(node_id)).superseded_by:
            reinstate(call, node)
    for node_id in request.made_rules:
        call.write.update(call.gate.find(node_id), "merged", always=False, paths=[])
    return Done()


def _latest(call: Call, node_id: str) -> Node:
    node = call.gate.find(node_id)
    return [node, *corrections_after(call, node)][-1]
