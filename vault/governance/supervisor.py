"""Decides what an agent may read of a space that it can enter."""

from typing import TYPE_CHECKING, NamedTuple

from vault.governance.label import Label
from vault.model.policy.supervision import Effect
from vault.model.vocabulary import Level

if TYPE_CHECKING:
    from vault.engine import Engine


class Verdict(NamedTuple):
    effect: Effect
    reason: str = ""


ALLOWED = Verdict("allow")


class Supervisor:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    def decide(self, agent: str, label: Label) -> Verdict:
        policy, space = self._engine.policy, self._engine.graph.spaces[label.space]
        if label.tier not in policy.agent(agent).allowed_tiers:
            return Verdict("deny", f"the policy does not allow this agent the {label.tier} tier")
        is_private = policy.level(label.level).access == "originating_agent_and_coordinator"
        if is_private and space.kind == "run" and agent not in (label.author, space.creator):
            return Verdict("deny", "only its author and the coordinator may read it")
        return Verdict("ask", "it is secret") if label.level is Level.SECRET else ALLOWED
