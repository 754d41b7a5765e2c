"""Tells a run whether its graph is as isolated as it expects."""

from collections.abc import Iterator

from vault.access.call import Call
from vault.errors import Isolation
from vault.features.runs.run_graph import open_graph
from vault.governance.isolation import is_inherited
from vault.operations.runs.lifecycle import IsolationReport, VerifyIsolationRequest


def verify_isolation(call: Call, request: VerifyIsolationRequest) -> IsolationReport:
    rules, run = call.policy.graph_isolation, call.caller.run
    graph = open_graph(call, request.graph_id)
    space = graph.space
    parent = space if is_inherited(rules, run, space) else graph.inherited
    # What comes down from the parent run is no contamination.
    writers = {*space.other_runs, *([] if space is parent else [space.run or ""])}
    others = sorted(writers - {run})
    problems = list(_problems(call, request, others))
    call.audit_later("isolation_verified", None, space=space.id, run=run, isolated=not problems)
    if others and request.reject_if_contaminated:
        raise Isolation(f"graph_id: the graph is contaminated: {problems[0]}. Create one under another id")
    return IsolationReport(
        graph_id=space.name,
        run_id=run,
        policy=rules.policy,
        isolated=not problems,
        contaminated=bool(others),
        other_runs=others,
        inherits_from=parent.run if parent else None,
        problems=problems,
        ast_risk_ids=[*request.ast_risk_ids, *filter(None, [request.ast_risk_id])],
    )


def _problems(call: Call, request: VerifyIsolationRequest, others: list[str]) -> Iterator[str]:
    rules = call.policy.graph_isolation
    if others:
        yield f"it holds data from other runs ({', '.join(others)})"
    if request.run_id not in (None, call.caller.run):
        yield f"this connection is in the run {call.caller.run}; start it with --run-id to be in another"
    if request.expected_policy not in (None, rules.policy):
        yield f"graph_isolation.policy is {rules.policy}, not {request.expected_policy}"
    if rules.policy != "shared":
        if not rules.enforce_run_boundary:
            yield "graph_isolation.enforce_run_boundary is off"
        for key in ("cross_run_read", "cross_run_write"):
            if getattr(rules.strict_mode, key) == "allow":
                yield f"graph_isolation.strict_mode.{key} is allow"
