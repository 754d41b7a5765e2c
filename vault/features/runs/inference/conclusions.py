"""Stores what a rule's matches imply. Nothing stored is less restricted than what it rests on."""

from typing import Any

from vault import limits
from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.pattern.matcher import PatternMatch
from vault.errors import Limit
from vault.features.runs.findings.fields import node_view
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.inference.rules import ParsedRule
from vault.features.runs.run_graph import RunGraph
from vault.model.graph import Content, Node
from vault.model.vocabulary import Level, NodeType, Severity, strictest
from vault.operations.runs.inference import FindingToCreate, Inferences, InferredEdge, InferredFinding
from vault.text.passage import beginning

_LONGEST_QUOTE = 500
_RESTRICTED = (
    "Some edges were not stored: they rest on restricted nodes, and an edge is seen by all who may read "
    "its ends. Use create_finding to keep such a conclusion; it is restricted too."
)
_INHERITED = "Some edges were not stored: they start at a node of the parent run's graph, which is read-only."


class Conclusions:
    def __init__(self, call: Call, graph: RunGraph) -> None:
        self._call = call
        self._graph = graph
        self._paths = PathNormaliser(call)
        self._levels: dict[str, Level] = {}
        self._edges: list[InferredEdge] = []
        self._findings: list[InferredFinding] = []
        self._unstored: dict[tuple[str, str, str], tuple[InferredEdge, str]] = {}
        self._warnings: list[str] = []

    def reply(self) -> Inferences:
        reasons = [reason for _, reason in self._unstored.values()]
        return Inferences(
            inferences_created=len(self._edges) + len(self._findings),
            new_edges=self._edges,
            new_findings=self._findings,
            unstored_edges=[edge for edge, _ in self._unstored.values()],
            warnings=list(dict.fromkeys([*self._warnings, *reasons])),
        )

    def draw_edges(self, rule: ParsedRule, matches: list[PatternMatch]) -> str | None:
        """Stores the edges that a rule implies. Returns their type, if any is new."""
        if (wanted := rule.then.create_edge) is None:
            return None
        count = len(self._edges)
        existing: set[tuple[str, str, str]] = set()
        for match in matches:
            source, target = match.variables[wanted.source], match.variables[wanted.target]
            key = (source.id, wanted.type, target.id)
            if source.id == target.id or key in existing:
                continue
            periods = self._call.graph.edges.between(source.key, target.key, wanted.type)
            # One that somebody has ended stays ended.
            if any(not edge.removed for edge in periods):
                existing.add(key)
                continue
            admitted, origin = self._admit(match), _source_finding(match)
            cause = admitted[origin.id] if origin else None
            shown = _edge_view(rule.name, wanted.type, admitted[source.id], admitted[target.id], cause)
            if obstacle := self._obstacle(match, source, target):
                self._unstored.setdefault(key, (shown, obstacle))
            else:
                self._call.write.link(source, target, wanted.type, origin=f"inferred:{rule.name}")
                self._unstored.pop(key, None)
                self._edges.append(shown)
            self._check_count()
        return wanted.type if len(self._edges) > count else None

    def draw_findings(self, rule: ParsedRule, matches: list[PatternMatch]) -> bool:
        """Stores a finding for each source and binding, from its least restricted and shortest match."""
        if (wanted := rule.then.create_finding) is None:
            return False
        count = len(self._findings)
        best: dict[tuple[str, ...], PatternMatch] = {}
        for match in sorted(matches, key=lambda match: (self._level_of(match).rank, _path_length(match))):
            best.setdefault(tuple(node.id for node in _sources(match)), match)
        self._check_count(len(best))
        for sources, match in best.items():
            self._store(rule, wanted, list(sources), match)
            self._check_count()
        return len(self._findings) > count

    def _store(
        self, rule: ParsedRule, wanted: FindingToCreate, sources: list[str], match: PatternMatch
    ) -> None:
        call, space = self._call, self._graph.space
        default = call.policy.data_classification.default_classification or Level.NORMAL
        level = strictest(self._level_of(match), Level(wanted.classification or default))
        content = Content(text=wanted.label.strip(), metadata=self._metadata(rule, wanted, match))
        screened = call.screen(content, space, level, NodeType.FINDING)
        identity = ("inferred", rule.name, screened.visible.text, sources)
        node, is_new = call.write.add(space, screened, identity, type=NodeType.FINDING, derived_from=sources)
        if is_new:
            self._admit(match)
            self._warnings += screened.warnings
            shown = node_view(call.gate.require(node, as_use=False))
            self._findings.append(InferredFinding(**dict(shown), derived_from=sources))

    def _metadata(self, rule: ParsedRule, wanted: FindingToCreate, match: PatternMatch) -> dict[str, Any]:
        metadata = {name: value for name, value in wanted.metadata.items() if value is not None}
        if "severity" in metadata:
            metadata["severity"] = Severity(metadata["severity"]).value
        if isinstance(metadata.get("file"), str):
            metadata["file"] = self._paths.file(metadata["file"])
        metadata["inferred"] = True
        if origin := _source_finding(match):
            metadata["source_finding"] = beginning(origin.text, _LONGEST_QUOTE)
        matched = [beginning(node.text, _LONGEST_QUOTE) for node in _sources(match) if node is not origin]
        return metadata | {"path_length": _path_length(match), "rule": rule.name, "matched": matched}

    def _obstacle(self, match: PatternMatch, source: Node, target: Node) -> str | None:
        """Why the edge may not be stored. It has no level, so its ends must guard all that it gives away."""

        def guards(nodes: list[Node]) -> set[tuple[str, str]]:
            return {(n.space, n.author) for n in nodes if self._level(n).rank >= Level.SENSITIVE.rank}

        if source.space != self._graph.space.id:
            return _INHERITED
        return _RESTRICTED if guards(match.evidence) - guards([source, target]) else None

    def _level_of(self, match: PatternMatch) -> Level:
        return strictest(*map(self._level, match.evidence))

    def _level(self, node: Node) -> Level:
        """The node's level by today's rules, which the sweep may not have applied yet."""
        call = self._call
        if node.id not in self._levels:
            is_swept = call.governance.sweep.is_done(call.classifier.fingerprint)
            today = node if is_swept else call.classifier.rescreen(node, call.graph.spaces[node.space])
            self._levels[node.id] = min(
                strictest(node.level, today.level), Level.SENSITIVE, key=lambda level: level.rank
            )
        return self._levels[node.id]

    def _admit(self, match: PatternMatch) -> dict[str, Admitted]:
        return {node.id: self._call.gate.require(node, as_use=False) for node in match.evidence}

    def _check_count(self, expected: int = 0) -> None:
        if max(expected, len(self._edges) + len(self._findings) + len(self._unstored)) > limits.REQUEST_ITEMS:
            raise Limit(
                f"rules: they infer more than the limit of {limits.REQUEST_ITEMS:,} edges and findings, so "
                "nothing was stored. Narrow the patterns, or add conditions"
            )


def _edge_view(
    rule: str, kind: str, source: Admitted, target: Admitted, cause: Admitted | None
) -> InferredEdge:
    ends = {"source": source.text, "target": target.text, "source_id": source.id, "target_id": target.id}
    return InferredEdge(type=kind, **ends, rule=rule, source_finding=cause.text if cause else None)


def _source_finding(match: PatternMatch) -> Node | None:
    return next((node for node in match.nodes if node.type is NodeType.FINDING), None)


def _sources(match: PatternMatch) -> list[Node]:
    """The nodes that a finding names, and goes with if they are purged."""
    named = [*filter(None, [_source_finding(match)]), *match.variables.values()] or match.nodes
    return list({node.id: node for node in named}.values())


def _path_length(match: PatternMatch) -> int:
    """How far the variable-length parts stretched or, without any, the number of edges."""
    stretched = [route for relation, route in match.routes if relation.fewest != relation.most]
    return sum(map(len, stretched or [route for _, route in match.routes]))
