"""Parses every rule of a request before any of them runs."""

from dataclasses import dataclass, replace

from vault.access.call import Call
from vault.access.pattern.conditions import SEVERITY, check_value
from vault.access.pattern.parser import attributes, parse_condition, parse_pattern
from vault.access.pattern.syntax import ConditionGroup, NodePattern, Pattern, PatternError
from vault.errors import Invalid
from vault.features.runs.queries.edge_types import check_edge_types
from vault.features.runs.run_graph import RunGraph
from vault.operations.runs.inference import InferenceRule, Then

_INFERRED = ("metadata", "inferred")


@dataclass(frozen=True)
class ParsedRule:
    name: str
    pattern: Pattern
    then: Then
    field: str
    """Where it stands in the request."""

    def asks_for_inferred(self, place: NodePattern) -> bool:
        tests = [*place.properties, *filter(None, [self.pattern.condition])]
        read = {(attribute.variable, attribute.path) for test in tests for attribute in attributes(test)}
        return bool(read & {("", _INFERRED), (place.variable, _INFERRED)})

    def could_use(self, edge_type: str | None, has_findings: bool) -> bool:
        """Whether new edges of a type, or new findings, could give it new matches."""
        if has_findings and any(map(self.asks_for_inferred, self.pattern.nodes)):
            return True
        return bool(edge_type) and any(not r.types or edge_type in r.types for r in self.pattern.relations)


def parse_rules(call: Call, graph: RunGraph, rules: list[InferenceRule]) -> list[ParsedRule]:
    parsed = [_parse(rule, f"rules[{index}]") for index, rule in enumerate(rules)]
    created = [rule.then.create_edge.type for rule in rules if rule.then.create_edge]
    for rule in parsed:
        call.require_plain(**{f"{rule.field}.name": rule.name})
        for relation in rule.pattern.relations:
            try:
                check_edge_types(call, graph, relation.types, created)
            except ValueError as error:
                raise PatternError(relation.column, str(error)).refusal(
                    f"{rule.field}.when.pattern"
                ) from None
    return parsed


def _parse(rule: InferenceRule, field: str) -> ParsedRule:
    part = "pattern"
    try:
        pattern = parse_pattern(rule.when.pattern)
        if rule.when.condition.strip():
            part = "condition"
            conditions = (pattern.condition, parse_condition(rule.when.condition, pattern.variables))
            pattern = replace(pattern, condition=ConditionGroup("all", tuple(filter(None, conditions))))
    except PatternError as error:
        raise error.refusal(f"{field}.when.{part}") from None
    _check_effects(rule.then, pattern, f"{field}.then")
    return ParsedRule(rule.name, pattern, rule.then, field)


def _check_effects(then: Then, pattern: Pattern, field: str) -> None:
    if edge := then.create_edge:
        for end, variable in (("source", edge.source), ("target", edge.target)):
            if variable not in pattern.variables:
                known = ", ".join(pattern.variables) or "it has none; name a node, as in (A)"
                raise Invalid(f"{field}.create_edge.{end}: must be a variable of the pattern: {known}")
        if edge.source == edge.target:
            raise Invalid(f"{field}.create_edge.target: must be another variable than source")
    if finding := then.create_finding:
        try:
            check_value(SEVERITY, finding.metadata.get("severity"))
        except ValueError as error:
            raise Invalid(f"{field}.create_finding.metadata.severity: {error}") from None
