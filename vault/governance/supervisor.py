"""Decides what an agent may read of a space that it can enter. At best, a secret goes on to a person."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from typing import NamedTuple

from vault.governance.policy.store import PolicyStore
from vault.graph.graph import Graph
from vault.model.label import Label
from vault.model.policy import Policy
from vault.model.policy.supervision import Effect, SupervisorRule
from vault.model.vocabulary import Level, Location

_REMEMBERED_MATCHES = 4096


class Verdict(NamedTuple):
    effect: Effect
    reason: str = ""


class _Place(NamedTuple):
    location: Location
    name: str
    labels: tuple[str, ...]
    """What it is called today."""
    every_label: frozenset[str]
    """With earlier names too, so that a rename or a merge lifts no restriction."""


ALLOWED = Verdict("allow")


class Supervisor:
    def __init__(self, policies: PolicyStore, graph: Graph) -> None:
        self._policies = policies
        self._graph = graph
        self._policy: Policy | None = None
        self._first_match: Callable[[str, Level, _Place], Verdict | None]

    def decide(self, agent: str, label: Label) -> Verdict:
        policy = self._policies.current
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
        return self._first_match(agent, label.level, self._place(label.space))

    def _place(self, space_id: str) -> _Place:
        graph = self._graph
        space = graph.spaces[space_id]
        labels, names = [graph.label(space)], set()
        if space.project:
            labels.append(f"{graph.directory.plain_name(space.project)}/{space.name}")
            names = graph.directory.every_name(space.project)
        every_label = frozenset([*labels, *(f"{name}/{space.name}" for name in names)])
        return _Place(space.location, space.name, tuple(labels), every_label)

    def _by_default(self, policy: Policy, agent: str, label: Label) -> Verdict:
        space = self._graph.spaces[label.space]
        is_private = policy.level(label.level).access == "originating_agent_and_coordinator"
        if is_private and space.kind == "run" and agent not in (label.author, space.creator):
            return Verdict("deny", "only its author and the coordinator may read it")
        return ALLOWED


def _first_match(rules: Sequence[SupervisorRule], agent: str, level: Level, place: _Place) -> Verdict | None:
    for number, rule in enumerate(rules, 1):
        if rule.level in (None, level) and _matches(agent, rule.agent) and _covers(rule, place):
            what = {"allow": "allows it", "deny": "denies it", "ask": "leaves it to a person"}[rule.action]
            return Verdict(rule.action, rule.reason or f"the supervisor's rule {number} {what}")
    return None


def _covers(rule: SupervisorRule, place: _Place) -> bool:
    # The two words count only when spelled out, or `pro*` would cover every project.
    first, slash, rest = rule.space.casefold().partition("/")
    if first in list(Location):
        return place.location == first and (not slash or _matches(place.name, rest))
    labels = place.labels if rule.action == "allow" else place.every_label
    return any(_matches(name, rule.space) for name in (place.name, *labels))


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.casefold(), pattern.casefold())
