"""One finding in full, or a group of them."""

from collections.abc import Sequence
from datetime import datetime

from textual.content import Content

from vault.model.display import counted
from vault.model.review import FindingGroup, FindingRow, ListedFinding, RelatedNode
from vault.model.triage import BY, CODE, FINGERPRINT, TRIAGE_KEYS, Status, is_still_reported, note_of
from widgets.detail_pane import Part
from widgets.fields import labelled
from widgets.findings.tables import badge, group_name, place, status_badge
from widgets.markdown import markdown
from widgets.text import as_text, dotted, line
from widgets.times import relative

_SHOWN_ELSEWHERE = {
    *("file", "line", "severity", "agent", "description", "fix", "inferred", "source_finding", "matched"),
    *("rule", "security", CODE, FINGERPRINT, *TRIAGE_KEYS),
}
_KEYS = "x fixed · p false positive · a accepted · t with a note"


def described(row: FindingRow, now: datetime) -> Sequence[Part]:
    return _group(row) if isinstance(row, FindingGroup) else _finding(row, now)


def copied(row: FindingRow) -> str:
    """The row as plain text."""
    if isinstance(row, FindingGroup):
        return f"{group_name(row)}: {counted(len(row.ids), 'finding')}"
    metadata = row.metadata
    parts = {"": metadata.get("description"), "Fix: ": metadata.get("fix"), "Note: ": note_of(metadata)}
    headline = ": ".join(filter(None, (place(row), row.label)))
    return "\n".join([headline, *(name + as_text(value) for name, value in parts.items() if value)])


def _group(group: FindingGroup) -> Sequence[Part]:
    return [
        line(group_name(group), "bold"),
        dotted(
            badge(group.first.severity),
            Content(f"{counted(len(group.ids), 'finding')}, {group.open:,} open"),
            Content(f"in {counted(group.files, 'file')}" if group.files > 1 else ""),
        ),
        labelled([("First", dotted(line(group.first.label), line(place(group.first), "$muted")))]),
        Content.styled(f"enter lists them · {_KEYS}", "$muted"),
    ]


def _finding(finding: ListedFinding, now: datetime) -> Sequence[Part]:
    metadata = finding.metadata
    facts = dotted(badge(finding.severity), line(place(finding)), line(", ".join(finding.agents), "$agent"))
    parts: list[Part] = [line(finding.label, "bold"), facts]
    if finding.status is not Status.OPEN or note_of(metadata):
        again = "marked fixed, but reported again" if is_still_reported(metadata) else ""
        decided = dotted(
            line(again, "$warning") or status_badge(finding) or Content(finding.status.words),
            line(note_of(metadata)),
            line(as_text(metadata.get(BY, "")), "$agent"),
        )
        parts.append(labelled([("Status", decided)]))
    if description := metadata.get("description"):
        parts.append(markdown(as_text(description)))
    relations = {
        "Superseded by": finding.superseded_by,
        "Supersedes": finding.supersedes,
        "Merged with": finding.merged,
        "Inferred from": finding.inferred_from,
    }
    fields = [("Fix", line(as_text(metadata.get("fix", ""))))]
    fields += [(name, _related(other)) for name, others in relations.items() for other in others]
    fields += [
        ("CWE" if name == "cwe" else line(name.replace("_", " ").capitalize()).plain, line(as_text(value)))
        for name, value in sorted(metadata.items())
        if name not in _SHOWN_ELSEWHERE and not (name == "agent_type" and value in finding.agents)
    ]
    fields.append(("Reported", Content(relative(finding.created_at, now))))
    return [*parts, labelled(fields), Content.styled(_KEYS, "$muted")]


def _related(other: RelatedNode) -> Content:
    return dotted(line(other.label), line(", ".join(other.agents), "$agent"))
