"""Findings that are likely one bug: reported twice, in other words or on a neighbouring line."""

import re

from vault.features.export.export_graph import ExportNode, line_of
from vault.text.same_finding import may_be_the_same

_LINES_APART = 3
_SHARED_WORDS = 0.5
_MOST_COMPARED = 20
_LINKING_WORDS = {"a", "an", "the", "in", "of", "at", "is", "to", "on", "via", "with", "for", "and", "by"}


def together(findings: list[ExportNode]) -> list[list[ExportNode]]:
    """Each finding with its likely twins, by file and line."""
    groups: list[list[ExportNode]] = []
    for finding in sorted(findings, key=lambda node: (node.file or "", line_of(node) or 0)):
        group = next((g for g in reversed(groups[-_MOST_COMPARED:]) if _are_twins(g[0], finding)), None)
        if group is None:
            groups.append([finding])
        else:
            group.append(finding)
    return groups


def _are_twins(first: ExportNode, second: ExportNode) -> bool:
    lines = line_of(first), line_of(second)
    if not first.file or first.file != second.file or lines[0] is None or lines[1] is None:
        return False
    if abs(lines[0] - lines[1]) > _LINES_APART:
        return False
    ours, theirs = first.metadata, second.metadata
    # An analyser means each of its results.
    if ours.get("rule") and theirs.get("rule") and ours.get("agent") == theirs.get("agent"):
        return False
    if ours.get("cwe") and theirs.get("cwe"):
        return bool(ours["cwe"] == theirs["cwe"])
    labels = [node.label.removeprefix(f"{node.metadata.get('rule')}: ") for node in (first, second)]
    fewer, more = sorted(map(_words, labels), key=len)
    shared = len(fewer & more)
    if fewer and fewer <= more and may_be_the_same(*labels):
        return True
    # One word in common, such as "missing", says little. Nothing is merged, so two may be enough.
    return shared > 1 and shared >= _SHARED_WORDS * len(fewer)


def _words(label: str) -> set[str]:
    return {word.removesuffix("s") for word in set(re.findall(r"\w+", label.casefold())) - _LINKING_WORDS}
