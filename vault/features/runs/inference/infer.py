"""Runs rules until they yield nothing new, so that running them again adds nothing. All or none is stored."""

from functools import partial

from vault.access.call import Call
from vault.access.pattern.matcher import PatternMatch, find_matches
from vault.access.pattern.syntax import NodePattern
from vault.access.pattern.view import Budget, StoredView
from vault.features.runs.findings.add import check_caps
from vault.features.runs.findings.lookup import superseded_among
from vault.features.runs.inference.conclusions import Conclusions
from vault.features.runs.inference.rules import ParsedRule, parse_rules
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.model.events import EventType
from vault.model.graph import SUPERSEDES, Node
from vault.model.vocabulary import NodeType
from vault.operations.runs.inference import Inferences, InferRequest


def infer(call: Call, request: InferRequest) -> Inferences:
    with call.db.transaction(durable=False):
        graph = open_graph(call, request.graph_id, write=True)
        rules = parse_rules(call, graph, request.rules)
        read_at = call.graph.log.last_seq()
    # Matching is the slow part, and where too broad a rule fails, so others get their turn during it.
    budget, view = Budget("rules"), StoredView(call, graph.space_ids)
    matched = {rule.field: _matches(call, rule, view, budget) for rule in rules}
    with call.db.transaction():
        if call.graph.log.last_seq() != read_at:
            call.refresh()
            graph = open_graph(call, request.graph_id, write=True)
            budget, matched = Budget("rules"), {}
        return _conclude(call, graph, rules, matched, budget)


def _matches(call: Call, rule: ParsedRule, view: StoredView, budget: Budget) -> list[PatternMatch]:
    return list(find_matches(rule.pattern, view, budget, partial(_is_eligible, call, rule, {}), call.zone))


def _conclude(
    call: Call,
    graph: RunGraph,
    rules: list[ParsedRule],
    matched: dict[str, list[PatternMatch]],
    budget: Budget,
) -> Inferences:
    conclusions, view, waiting = Conclusions(call, graph), StoredView(call, graph.space_ids), list(rules)
    while waiting:
        rule = waiting.pop(0)
        matches = matched.pop(rule.field) if rule.field in matched else _matches(call, rule, view, budget)
        edge_type = conclusions.draw_edges(rule, matches)
        has_findings = conclusions.draw_findings(rule, matches)
        for affected in (other for other in rules if other.could_use(edge_type, has_findings)):
            view = StoredView(call, graph.space_ids)
            matched.pop(affected.field, None)
            if affected not in waiting:
                waiting.append(affected)
    reply = conclusions.reply()
    if reply.inferences_created:
        check_caps(call, graph, nodes=bool(reply.new_findings), edges=bool(reply.new_edges))
        call.publish(EventType.GRAPH_CHANGED, None, space=graph.space.id)
    return reply


def _is_eligible(
    call: Call, rule: ParsedRule, superseded: dict[int, bool], place: NodePattern, node: Node
) -> bool:
    """Whether a node may fill a place. Inferred findings must be asked for, or rules would never end."""
    if node.derived_from and not (rule.asks_for_inferred(place) and node.metadata.get("rule") != rule.name):
        return False
    if node.type is not NodeType.FINDING or any(SUPERSEDES in r.types for r in rule.pattern.relations):
        return True
    if node.key not in superseded:
        with call.db.transaction(durable=False):
            superseded[node.key] = bool(superseded_among(call, [node.key]))
    return not superseded[node.key]
