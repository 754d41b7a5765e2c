"""Runs the filter for credentials and personal data over what a run graph already holds."""

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.runs.findings.filter_config import classifier_for
from vault.features.runs.findings.lookup import all_nodes
from vault.features.runs.run_graph import open_graph
from vault.governance.classification.classifier import Classifier
from vault.governance.classification.screening import Screened
from vault.model.events import EventType
from vault.operations.runs.reads import FilteredNode, Scanned, ScanRequest


def scan(call: Call, request: ScanRequest) -> Scanned:
    """Scans only what the caller may read: a pattern of its own would otherwise probe the rest."""
    graph = open_graph(call, request.graph_id, write=not request.dry_run)
    policy = call.policy
    classifier, warnings = classifier_for(call, request)
    report = Scanned(
        graph_id=graph.space.name,
        dry_run=request.dry_run,
        nodes_scanned=0,
        nodes_redacted=0,
        nodes_restricted=0,
        matches=[],
        warnings=warnings,
    )
    for batch in all_nodes(call, graph):
        with call.db.transaction(durable=False):
            own = [node for node in batch if node.space == graph.space.id and call.gate.may_match(node)]
            nodes = call.gate.admit(own, as_use=False)
        report.nodes_scanned += len(nodes)
        for node in nodes:
            screened = classifier.rescreen(node, graph.space)
            if node.sealed or screened.visible.content_fields() == node.content_fields():
                continue
            report.nodes_redacted += 1
            report.nodes_restricted += screened.read_level is not node.read_level
            node_id = node.id
            if not request.dry_run:
                with call.step():
                    if call.policy is not policy:
                        policy, classifier = call.policy, classifier_for(call, request)[0]
                    node_id, screened = _rewrite(call, classifier, node, screened)
            match = FilteredNode(id=node_id, label=screened.visible.text, actions=screened.actions)
            report.matches.append(match)
    return report


def _rewrite(
    call: Call, classifier: Classifier, scanned: Admitted, screened: Screened
) -> tuple[str, Screened]:
    """Replaces the node with its filtered form, under a new id: the old one is purged with its history."""
    node = call.graph.nodes.get(scanned.id)
    if node is None or not call.gate.may_match(node):
        return scanned.id, screened
    screened = classifier.rescreen(node, call.graph.spaces[node.space])
    call.publish(EventType.GRAPH_CHANGED, None, space=node.space)
    return call.write.replace(node, screened).id, screened
