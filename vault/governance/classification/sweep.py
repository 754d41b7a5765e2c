"""Classifies what is stored again once the rules have changed, by a policy or by an upgrade.

Until the sweep has finished, the gate classifies each node as it is read.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from vault.call import KEEPER, Call
from vault.model.approvals import SealedSecret
from vault.model.graph import Node

if TYPE_CHECKING:
    from vault.engine import Engine

_STEP = 30


def sweep_step(engine: "Engine") -> bool:
    """True while there is more to do."""

    def tighten_each(keys: list[int]) -> None:
        call = Call(engine, KEEPER)
        for key in keys:
            # One at a time, since sealing one node may change or purge another.
            for node in engine.graph.nodes.by_keys([key]):
                tighten(call, node)

    return engine.sweep.step(engine.classifier.fingerprint, _STEP, tighten_each)


def tighten(call: Call, node: Node) -> Node:
    """Brings one node up to the current rules."""
    screened = call.engine.classifier.rescreen(node, call.engine.graph.spaces[node.space])
    if screened.visible.content_fields() != node.content_fields():
        if node.envelope is not None:
            earlier = SealedSecret(id=node.id, space=node.space, stub=node.text, envelope=node.envelope)
            screened = replace(screened, earlier=earlier)
        return call.write.replace(node, screened)
    if screened.read_level is not node.read_level:
        return call.write.set_level(node, screened.read_level)
    return node
