"""One finding in full."""

from datetime import datetime

from textual.content import Content

from vault.model.review import ListedFinding, RelatedNode
from widgets.findings.tables import badge, place
from widgets.text import as_text, block, dotted, line
from widgets.times import relative

_SHOWN_ELSEWHERE = {
    "file",
    "line",
    "severity",
    "agent",
    "description",
    "inferred",
    "source_finding",
    "matched",
}
_LABEL_WIDTH = 15


def described(finding: ListedFinding, now: datetime) -> Content:
    facts = dotted(
        badge(finding.severity),
        line(place(finding)),
        line(", ".join(finding.agents), "$agent"),
    )
    lines = [line(finding.label, "bold"), facts]
    if description := finding.metadata.get("description"):
        lines.append(block(as_text(description)))
    relations = {
        "Superseded by": finding.superseded_by,
        "Supersedes": finding.supersedes,
        "Merged with": finding.merged,
        "Inferred from": finding.inferred_from,
    }
    lines += [_field(name, _related(other)) for name, others in relations.items() for other in others]
    if len(finding.agents) > 1 and not finding.merged:
        lines.append(_field("Merged from", Content(f"{len(finding.agents)} agents' reports")))
    rest = {name: value for name, value in finding.metadata.items() if name not in _SHOWN_ELSEWHERE}
    lines += [_field(name.replace("_", " ").capitalize(), line(as_text(rest[name]))) for name in sorted(rest)]
    return Content("\n").join([*lines, _field("Reported", Content(relative(finding.created_at, now)))])


def _field(name: str, value: Content) -> Content:
    label = line(name, "$muted")
    return label.pad_right(max(1, _LABEL_WIDTH - label.cell_length)) + value


def _related(other: RelatedNode) -> Content:
    return dotted(line(other.label), line(", ".join(other.agents), "$agent"))
