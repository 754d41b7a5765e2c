"""Runs rules until they yield nothing new, so that running them again adds nothing. All or none is stored."""

from functools import partial

from vault.call import Call
from vault.findings.adding import check_caps
from vault.findings.inference.concluding import Conclusions
from vault.findings.inference.rules import ParsedRule, parse_rules
from vault.findings.lookup import superseded_among
from vault.findings.opening import open_graph
from vault.graph.pattern.matcher import find_matches
from vault.graph.pattern.syntax import NodePattern
from vault.graph.pattern.view import Budget, StoredView
from vault.model.events import EventType
from vault.model.graph import SUPERSEDES, Node
from vault.model.vocabulary import NodeType
from vault.operations.graph_inference import Inferences, InferRequest


def infer(call: Call, request: InferRequest) -> Inferences:
    graph = open_graph(call, request.graph_id, write=True)
    rules = parse_rules(call, graph, request.rules)
    conclusions, budget = Conclusions(call, graph), Budget("rules")
    view, waiting = StoredView(call, graph.space_ids), list(rules)
    while waiting:
        rule = waiting.pop(0)
        matches = list(find_matches(rule.pattern, view, budget, partial(_is_eligible, call, rule, {})))
        edge_type = conclusions.draw_edges(rule, matches)
        has_findings = conclusions.draw_findings(rule, matches)
        if edge_type or has_findings:
            view = StoredView(call, graph.space_ids)
            waiting += [r for r in rules if r not in waiting and r.could_use(edge_type, has_findings)]
    reply = conclusions.reply()
    if reply.inferences_created:
        check_caps(call, graph, nodes=bool(reply.new_findings), edges=bool(reply.new_edges))
        call.publish(EventType.GRAPH_CHANGED, None, space=graph.space.id)
    return reply


def _is_eligible(
    call: Call, rule: ParsedRule, superseded: dict[int, bool], place: NodePattern, node: Node
) -> bool:
    """Rules would feed on each other's findings without end, so a pattern must ask for those."""
    if node.derived_from and not (rule.asks_for_inferred(place) and node.metadata.get("rule") != rule.name):
        return False
    if node.type is not NodeType.FINDING or any(SUPERSEDES in r.types for r in rule.pattern.relations):
        return True
    if node.key not in superseded:
        superseded[node.key] = bool(superseded_among(call, [node.key]))
    return not superseded[node.key]
