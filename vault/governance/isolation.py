"""Keeps one run's graphs from another's. A run's id is a claim, like an agent's name."""

from vault.model.graph import Space
from vault.model.policy.run_graphs import GraphIsolation


def is_inherited(rules: GraphIsolation, run: str, space: Space) -> bool:
    """Whether the graph is the parent run's, as seen from another run."""
    bounded = rules.enforce_run_boundary and rules.policy == "inherited"
    return bounded and run != space.run == rules.inherited_mode.parent_run_id


def may_read_run(rules: GraphIsolation, run: str, space: Space) -> bool:
    if _is_open(rules, run, space):
        return True
    if is_inherited(rules, run, space):
        return rules.inherited_mode.allow_read_from_parent
    return rules.strict_mode.cross_run_read == "allow"


def may_write_run(rules: GraphIsolation, run: str, space: Space) -> bool:
    if _is_open(rules, run, space):
        return True
    if is_inherited(rules, run, space):
        return rules.inherited_mode.allow_write_to_parent
    return rules.strict_mode.cross_run_write == "allow"


def _is_open(rules: GraphIsolation, run: str, space: Space) -> bool:
    return (
        space.kind == "store"
        or space.run == run
        or rules.policy == "shared"
        or not rules.enforce_run_boundary
    )
