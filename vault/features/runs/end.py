"""Ends a run. Whoever ends it chose that, so its graphs are deleted with no warning."""

from vault.access.call import Call
from vault.errors import Isolation, NotFound
from vault.features.runs.deletion import close, erase
from vault.features.runs.listing import run_graphs
from vault.governance.isolation import may_write_run
from vault.model.caller import KEEPER
from vault.model.graph import Space
from vault.operations.runs.lifecycle import EndRunRequest, KeptGraph, RunEnded


def end_run(call: Call, request: EndRunRequest) -> RunEnded:
    run = request.run_id or call.caller.run
    with call.db.transaction():
        reasons = [(space, _reason_to_keep(call, space)) for space in _graphs(call, run, request)]
        doomed = [space for space, reason in reasons if reason is None]
        for space in doomed:
            close(call, space, "run_ended")
        call.audit("run_ended", None, run=run, deleted=len(doomed), kept=len(reasons) - len(doomed))
    _erase_all(call, doomed)
    kept = [KeptGraph(graph_id=space.name, reason=reason) for space, reason in reasons if reason]
    return RunEnded(run_id=run, deleted=[space.name for space in doomed], kept=kept)


def _graphs(call: Call, run: str, request: EndRunRequest) -> list[Space]:
    caller, rules = call.caller, call.policy.graph_isolation
    is_named = request.project_id or request.outside_projects
    projects = [request.project_id] if is_named else caller.project_ids or [None]
    spaces = [s for s in run_graphs(call) if s.run == run and s.project in projects and s.closed_at is None]
    if not spaces:
        raise NotFound("run_id: that run has no graphs in this project; `lockleaf runs list` shows the runs")
    if not caller.is_reviewer and not may_write_run(rules, caller.run, spaces[0]):
        if rules.enforcement.audit_cross_run_attempts:
            call.audit_later("cross_run_denied", None, space=spaces[0].id, run=caller.run, write=True)
        raise Isolation("run_id: one run may not end another; give that run's --run-id")
    return spaces


def _reason_to_keep(call: Call, space: Space) -> str | None:
    rules, lifetimes = call.policy.graph_isolation, call.governance.lifetimes
    lifetimes.refresh_hold(space)
    if lifetimes.is_held(space, call.now):
        return "a person pinned or extended one of its nodes"
    if space.settings and space.settings.persist:
        return "it was created with persist"
    if not rules.strict_mode.cleanup_on_pipeline_end:
        return "the policy turns cleanup_on_pipeline_end off"
    if rules.policy == "inherited" and space.run == rules.inherited_mode.parent_run_id:
        return "other runs inherit from it"
    if space.other_runs:
        return "other runs have written to it"
    return None


def _erase_all(call: Call, spaces: list[Space]) -> None:
    background = call.background
    with background.not_serving():
        for space in spaces:
            for _ in erase(Call(call.services, KEEPER), space, "run_ended"):
                background.give_way(
                    if_locking="the run has ended; the next collection erases the rest of its graphs"
                )
