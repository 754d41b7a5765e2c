"""Which nodes an export holds: those that its filters pick and that the policy lets out."""

from dataclasses import dataclass, field

from vault.access.call import Call
from vault.errors import Denied
from vault.features.export.source import ExportSource, is_restricted
from vault.features.runs.findings.fields import classification, reporters, severity_of
from vault.model.graph import Edge, Node
from vault.model.policy import Policy
from vault.model.policy.run_graphs import ExportRules
from vault.model.vocabulary import Level, NodeType
from vault.operations.export import ExportFilters, ExportOptions

_RULED_AS = {"aim": "jsonl", "sarif": "json"}
"""Formats that the policy knows under another's name."""


@dataclass
class Selection:
    source: ExportSource
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    withheld: list[Node] = field(default_factory=list)
    guarded: list[Node] = field(default_factory=list)
    """Those of `nodes` that need a person's approval."""


def select(call: Call, source: ExportSource, request: ExportOptions) -> Selection:
    policy, filters, selection = call.policy, request.filters, Selection(source)
    for node in source.readable:
        if not _is_picked(node, filters):
            continue
        if node.sealed and node.id in request.opened and _may_leave(policy, Level.SECRET, True):
            node = node.model_copy(update={**request.opened[node.id].content_fields(), "envelope": None})
        is_let_out = _may_leave(policy, node.read_level, request.include_restricted)
        (selection.nodes if is_let_out else selection.withheld).append(node)
    # Filtering these by severity or agent would tell the caller what they hold.
    selection.withheld += [
        n for n in source.refused if not filters.node_types or n.type in filters.node_types
    ]
    selection.edges = [edge for edge in source.edges if filters.include_inferred or not _is_inferred(edge)]

    levels = {node.read_level for node in selection.nodes}
    if request.include_restricted and not any(map(is_restricted, levels)):
        _refuse_if_all_are_others(source)
    for level in sorted(levels, key=lambda level: level.rank):
        _check_format(policy, level, _RULED_AS.get(request.format, request.format))
    asking = {level for level in levels if _needs_approval(policy, level)}
    selection.guarded = [node for node in selection.nodes if node.read_level in asking]
    return selection


def _is_picked(node: Node, filters: ExportFilters) -> bool:
    if filters.node_types and node.type not in filters.node_types:
        return False
    if not filters.include_inferred and node.metadata.get("inferred"):
        return False
    if filters.min_severity and node.type is NodeType.FINDING:
        severity = severity_of(node)
        if severity is None or severity.rank < filters.min_severity.rank:
            return False
    wanted = {agent.casefold() for agent in filters.agents}
    return not wanted or any(agent.casefold() in wanted for agent in reporters(node))


def _is_inferred(edge: Edge) -> bool:
    return edge.origin.startswith("inferred:")


def _may_leave(policy: Policy, level: Level, include_restricted: bool) -> bool:
    rules = policy.level(level)
    if not rules.export_allowed:
        return include_restricted and rules.export_requires_approval
    return include_restricted or not is_restricted(level)


def _needs_approval(policy: Policy, level: Level) -> bool:
    return policy.level(level).export_requires_approval or _rules(policy, level).require_approval


def _check_format(policy: Policy, level: Level, name: str) -> None:
    allowed = _rules(policy, level).allowed_formats
    if name not in allowed:
        raise Denied(
            f"Access denied: format: export_policy does not allow {name} for {classification(level)} data; "
            f"it allows {', '.join(allowed) or 'no format'}"
        )


def _refuse_if_all_are_others(source: ExportSource) -> None:
    """Asking for restricted nodes and being allowed none is a refusal, not a smaller file."""
    refused = next((node for node in source.refused if is_restricted(node.read_level)), None)
    if refused and not any(is_restricted(node.read_level) for node in source.readable):
        raise Denied(
            "Access denied: include_restricted: you may read none of the restricted nodes. Leave it out, "
            "or have the coordinator or a person export them"
        )


def _rules(policy: Policy, level: Level) -> ExportRules:
    rules = policy.export_policy
    if is_restricted(level):
        return rules.restricted_data
    return rules.public_data if level is Level.PUBLIC else rules.internal_data
