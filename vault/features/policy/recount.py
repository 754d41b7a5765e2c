"""Works every countdown out again once the policy has changed."""

from hashlib import sha256

from vault.access.call import Call
from vault.access.services import Services
from vault.model.caller import KEEPER

_STEP = 100


def recount_step(services: Services) -> bool:
    """Works out one batch of countdowns again. True while there is more to do."""

    def recount(keys: list[int]) -> None:
        Call(services, KEEPER).write.set_local(services.graph.nodes.by_keys(keys))

    rules = repr((services.policy.temporal_retention, services.policy.agents))
    return services.governance.recounting.step(sha256(rules.encode()).hexdigest(), _STEP, recount)
