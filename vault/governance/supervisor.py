"""Decides what an agent may read of a space that it can enter. At best, a secret goes on to a person."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from vault.governance.label import Label
from vault.model.policy import Policy
from vault.model.policy.supervision import Effect, SupervisorRule
from vault.model.vocabulary import Level, Location

if TYPE_CHECKING:
    from vault.engine import Engine

_REMEMBERED_MATCHES = 4096


class Verdict(NamedTuple):
    effect: Effect
    reason: str = ""


class _Place(NamedTuple):
    location: Location
    label: str
    name: str


ALLOWED = Verdict("allow")


class Supervisor:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._policy: Policy | None = None
        self._first_match: Callable[[str, Level, _Place], Verdict | None]

    def decide(self, agent: str, label: Label) -> Verdict:
        policy = self._engine.policy
        if label.tier not in policy.agent(agent).allowed_tiers:
            return Verdict("deny", f"the policy does not allow this agent the {label.tier} tier")
        verdict = self._by_rules(policy, agent, label) or self._by_default(policy, agent, label)
        if label.level is Level.SECRET and verdict.effect == "allow":
            return Verdict("ask", "it is secret")
        return verdict

    def _by_rules(self, policy: Policy, agent: str, label: Label) -> Verdict | None:
        if not policy.supervisor.rules:
            return None
        if policy is not self._policy:
            self._first_match = lru_cache(_REMEMBERED_MATCHES)(partial(_first_match, policy.supervisor.rules))
            self._policy = policy
        graph = self._engine.graph
        space = graph.spaces[label.space]
        return self._first_match(agent, label.level, _Place(space.location, graph.label(space), space.name))

    def _by_default(self, policy: Policy, agent: str, label: Label) -> Verdict:
        space = self._engine.graph.spaces[label.space]
        is_private = policy.level(label.level).access == "originating_agent_and_coordinator"
        if is_private and space.kind == "run" and agent not in (label.author, space.creator):
            return Verdict("deny", "only its author and the coordinator may read it")
        return ALLOWED


def _first_match(rules: Sequence[SupervisorRule], agent: str, level: Level, place: _Place) -> Verdict | None:
    for number, rule in enumerate(rules, 1):
        if rule.level in (None, level) and _matches(agent, rule.agent) and _covers(rule.space, place):
            what = {"allow": "allows it", "deny": "denies it", "ask": "leaves it to a person"}[rule.action]
            return Verdict(rule.action, rule.reason or f"the supervisor's rule {number} {what}")
    return None


def _covers(pattern: str, place: _Place) -> bool:
    # The two words count only when spelled out, or `pro*` would cover every project.
    first, slash, rest = pattern.casefold().partition("/")
    if first in list(Location):
        return place.location == first and (not slash or _matches(place.name, rest))
    return _matches(place.label, pattern) or _matches(place.name, pattern)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.casefold(), pattern.casefold())
