"""A run graph's findings as SARIF 2.1: a run for each tool, and a suppression for each status but open."""

import json
import re
from collections import Counter, defaultdict
from datetime import datetime
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from vault.features.export.export_graph import ExportGraph, ExportNode, line_of, locate_findings
from vault.formats.sarif import OWN_FINGERPRINT, OWN_PROPERTY
from vault.formats.sarif_severity import LEAST_SCORES
from vault.model.triage import CODE, FINGERPRINT, Status, is_still_reported, note_of
from vault.model.vocabulary import NodeType, Severity

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_NO_TOOL = "Lockleaf"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note", "info": "note"}
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w./~+=&?-]*)?(#[\w.-]*)?", re.ASCII)
_Json = dict[str, Any]


def keep_findings(export: ExportGraph, now: datetime) -> None:
    locate_findings(export)
    export.nodes = [
        n for n in export.nodes if n.type == NodeType.FINDING and not (n.superseded or n.redacted)
    ]
    export.edges = []


def sarif_log(export: ExportGraph) -> _Json:
    tools: defaultdict[str, list[ExportNode]] = defaultdict(list)
    for finding in sorted(export.nodes, key=lambda node: (node.file or "", line_of(node) or 0, node.label)):
        tools[str(finding.metadata.get("agent") or _NO_TOOL)].append(finding)
    runs = [_run(tool, findings) for tool, findings in sorted(tools.items() or [(_NO_TOOL, [])])]
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}


def _run(tool: str, findings: list[ExportNode]) -> _Json:
    rules: defaultdict[str, list[ExportNode]] = defaultdict(list)
    for finding in findings:
        rules[_rule_id(finding)].append(finding)
    places = {rule: place for place, rule in enumerate(rules)}
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        # Without the line, so that it holds when the code moves.
        likeness = json.dumps([tool, finding.file, finding.label, finding.metadata.get(CODE)])
        seen[likeness] += 1
        fingerprint = f"{sha256(likeness.encode()).hexdigest()[:32]}:{seen[likeness]}"
        results.append(_result(finding, places[_rule_id(finding)], fingerprint))
    return {
        "tool": {"driver": {"name": tool, "rules": [_rule(*r) for r in rules.items()]}},
        "results": results,
    }


def _rule_id(finding: ExportNode) -> str:
    """An agent's finding has no rule, but those who read SARIF need one."""
    named = finding.metadata.get("rule") or finding.metadata.get("cwe")
    return str(named or f"finding/{finding.severity or 'unrated'}")


def _message(finding: ExportNode) -> str:
    return finding.label.removeprefix(f"{_rule_id(finding)}: ")


def _rule(rule_id: str, findings: list[ExportNode]) -> _Json:
    messages, metadata = {_message(finding) for finding in findings}, findings[0].metadata
    rule: _Json = {
        "id": rule_id,
        "shortDescription": {"text": messages.pop() if len(messages) == 1 else rule_id},
    }
    if _WEB_ADDRESS.fullmatch(str(metadata.get("help"))):
        rule["helpUri"] = metadata["help"]
    if metadata.get("security") is True or metadata.get("cwe"):
        cwe = [f"external/cwe/{str(metadata['cwe']).lower()}"] if metadata.get("cwe") else []
        rule["properties"] = {"tags": ["security", *cwe]}
        if scores := [LEAST_SCORES.get(Severity(each.severity), 0.0) for each in findings if each.severity]:
            rule["properties"]["security-severity"] = str(max(scores))
    return rule


def _result(finding: ExportNode, rule_index: int, fingerprint: str) -> _Json:
    metadata = {name: value for name, value in finding.metadata.items() if name not in (CODE, FINGERPRINT)}
    fix = metadata.get("fix") and f"Fix: {metadata['fix']}"
    text = "\n\n".join(str(part) for part in (_message(finding), metadata.get("description"), fix) if part)
    status = Status.OPEN if is_still_reported(metadata) else Status.of(metadata)
    reason = ": ".join(filter(None, (status.words.capitalize(), note_of(metadata))))
    suppression = {"kind": "external", "status": "accepted", "justification": reason}
    own = {"label": finding.label, "classification": finding.classification, "metadata": metadata}
    return {
        "ruleId": _rule_id(finding),
        "ruleIndex": rule_index,
        "level": _LEVELS.get(finding.severity or "", "warning"),
        # In a message, `[text](target)` is a link.
        "message": {"text": re.sub(r"(?<=\])\(", " (", text)},
        "locations": [_location(finding.file, line_of(finding))] if finding.file else [],
        "partialFingerprints": {OWN_FINGERPRINT: fingerprint},
        "suppressions": [] if status is Status.OPEN else [suppression],
        "properties": {OWN_PROPERTY: own},
    }


def _location(file: str, line: int | None) -> _Json:
    if re.match(r"/|[A-Za-z]:/", file):
        artifact = {"uri": f"file:///{quote(file.lstrip('/'), safe='/:')}"}
    else:
        artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": artifact, **region}}
