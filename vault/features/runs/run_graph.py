"""Finds the run graph that a request names, as the caller's run may see it."""

from dataclasses import dataclass

from vault.access.call import Call
from vault.errors import Isolation, NotFound, VaultError
from vault.governance.isolation import is_inherited, may_read_run, may_write_run
from vault.model.graph import GraphSettings, Space

_MOST_NAMES_SUGGESTED = 10


@dataclass(frozen=True)
class RunGraph:
    space: Space
    """The graph that was named, to which writes go."""
    inherited: Space | None = None
    """The parent run's graph of the same id, which reads cover too."""

    @property
    def space_ids(self) -> list[str]:
        return [space.id for space in (self.space, self.inherited) if space]

    @property
    def settings(self) -> GraphSettings:
        return self.space.settings or GraphSettings()


def open_graph(call: Call, graph_id: str, *, write: bool = False) -> RunGraph:
    """The graph of that id, with the one that it inherits. This counts as a use of both."""
    rules, caller, lifetimes = call.policy.graph_isolation, call.caller, call.governance.lifetimes
    with call.db.transaction(durable=False):
        space = find_graph(call, graph_id, write=write)
        inherited = (s for s in graphs_named(call, graph_id) if is_inherited(rules, caller.run, s))
        parent = next((s for s in inherited if s is not space and call.gate.may_enter(s)), None)
        if not caller.is_reviewer:
            if lifetimes.is_due(space, call.now):
                raise NotFound(
                    "graph_id: that graph has expired. Make a new one with action create; until it is "
                    "deleted, a person can export it, or bring it back with `lockleaf runs keep`"
                )
            for used in filter(None, (space, parent)):
                lifetimes.note_access(used, call.now)
    return RunGraph(space, parent)


def find_graph(call: Call, graph_id: str, *, write: bool = False) -> Space:
    """The graph of that id, even if it has expired. Unlike `open_graph`, it does not count as a use."""
    rules, run = call.policy.graph_isolation, call.caller.run
    candidates = graphs_named(call, graph_id)
    is_permitted = may_write_run if write else may_read_run
    space = next((s for s in candidates if call.caller.is_reviewer or is_permitted(rules, run, s)), None)
    if space is None:
        raise cross_run_refusal(call, candidates[0], write) if candidates else unknown_graph(call)
    return space


def graphs_named(call: Call, graph_id: str) -> list[Space]:
    """The project's graphs of that id: the caller's run's first, then the parent's, then the newest.

    A graph also answers to `{graph_id}-{run_id}` and to its space's id; by the latter, the reviewer
    reaches another project's.
    """
    rules, caller = call.policy.graph_isolation, call.caller

    def is_meant(space: Space) -> bool:
        if space.id == graph_id and caller.is_reviewer:
            return True
        in_project = space.project in (caller.project_ids or [None])
        return in_project and graph_id in (space.name, f"{space.name}-{space.run}", space.id)

    found = [s for s in call.graph.spaces if s.kind == "run" and s.closed_at is None and is_meant(s)]
    return sorted(
        found,
        key=lambda s: (
            s.run != caller.run,
            not is_inherited(rules, caller.run, s),
            call.governance.lifetimes.is_due(s, call.now),
            -s.created_at.timestamp(),
        ),
    )


def cross_run_refusal(call: Call, space: Space, write: bool) -> VaultError:
    enforcement = call.policy.graph_isolation.enforcement
    if enforcement.audit_cross_run_attempts:
        call.audit_later("cross_run_denied", None, space=space.id, run=call.caller.run, write=write)
    if not enforcement.reject_cross_run_queries:
        return unknown_graph(call)
    return Isolation(
        f"graph_id: that graph is another run's, which this one may not {'write' if write else 'read'}. "
        "Create one for this run, or connect with that run's --run-id"
    )


def unknown_graph(call: Call) -> NotFound:
    names = sorted({space.name for space in call.gate.spaces() if space.kind == "run"})
    known = f"; these exist: {', '.join(names[:_MOST_NAMES_SUGGESTED])}" if names else ""
    return NotFound(f"graph_id: there is no such graph. Make it with action create{known}")
