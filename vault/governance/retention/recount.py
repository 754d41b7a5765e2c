"""Works every countdown out again once the policy has changed."""

from hashlib import sha256
from typing import TYPE_CHECKING

from vault.call import KEEPER, Call

if TYPE_CHECKING:
    from vault.engine import Engine

_STEP = 100


def recount_step(engine: "Engine") -> bool:
    """True while there is more to do."""

    def recount(keys: list[int]) -> None:
        Call(engine, KEEPER).write.set_local(engine.graph.nodes.by_keys(keys))

    rules = repr((engine.policy.temporal_retention, engine.policy.agents))
    return engine.recounting.step(sha256(rules.encode()).hexdigest(), _STEP, recount)
