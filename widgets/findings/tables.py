"""Findings and covered files, one to a line. A severity is spelled out, never told by colour alone."""

from collections.abc import Mapping

from rich.cells import cell_len
from textual.content import Content

from vault.model.display import counted
from vault.model.review import SUPERSEDED, UNRATED, CoveredFile, FindingGroup, FindingRow, ListedFinding
from vault.model.triage import Status, is_still_reported
from vault.model.vocabulary import Level
from widgets.line_table import Column
from widgets.text import dotted, line

_SIGNS = {"critical": "■", "high": "▲", "medium": "●", "low": "▼", "info": "○"}


def badge(group: str | None, text: str | None = None) -> Content:
    if group in _SIGNS:
        return Content.styled(f"{_SIGNS[group]} {text or group}", f"${group}")
    return Content.styled(text or group or UNRATED, "$muted")


def group_counts(counts: Mapping[str, int], *, brief: bool) -> Content:
    """The count of each severity. If `brief`, with only the signs, which the rows below explain."""
    shown = {group: count for group, count in counts.items() if count and (group in _SIGNS or not brief)}
    return Content("  ").join(
        badge(group, f"{count:,}" if brief else f"{count:,} {group}") for group, count in shown.items()
    )


def place(finding: ListedFinding) -> str:
    return ":".join(filter(None, (finding.file, finding.line))) if finding.file else ""


def status_badge(finding: ListedFinding) -> Content:
    """Nothing for one that is open."""
    if is_still_reported(finding.metadata):
        return Content.styled("! still reported", "$warning")
    return Content() if finding.status is Status.OPEN else Content.styled(finding.status.words, "$verified")


def group_name(group: FindingGroup) -> str:
    return group.name or f"No {group.by}"


def finding_columns() -> list[Column[FindingRow]]:
    return [
        Column("Severity", lambda row, _: _severity(_first(row)), 10),
        Column("Finding", _title, share=7),
        Column("Where", lambda row, width: _tail(_where(row), width, "$muted"), share=3),
        Column("By", lambda row, _: line(_reporters(row), "$agent"), 16, needs=100),
    ]


def coverage_columns() -> list[Column[CoveredFile]]:
    return [
        Column("File", lambda file, width: _tail(file.file, width), share=4),
        Column(
            "Findings", lambda file, _: Content(f"{file.findings:,}" if file.covered else ""), 8, right=True
        ),
        Column("Worst", lambda file, _: _verdict(file), 11),
        Column("Covered by", lambda file, _: line(", ".join(file.agents), "$agent"), share=3),
        Column("Focus", lambda file, _: line(", ".join(file.focus), "$muted"), share=2, needs=90),
    ]


def _first(row: FindingRow) -> ListedFinding:
    return row.first if isinstance(row, FindingGroup) else row


def _is_settled(finding: ListedFinding) -> bool:
    return finding.status is not Status.OPEN and not is_still_reported(finding.metadata)


def _severity(finding: ListedFinding) -> Content:
    shown = badge(SUPERSEDED if finding.superseded_by else finding.severity)
    return Content.styled(shown.plain, "$muted") if _is_settled(finding) else shown


def _title(row: FindingRow, width: int) -> Content:
    if not isinstance(row, FindingGroup):
        return _label(row)
    count = Content.styled(f"{len(row.ids):>5,} × ", "bold" if row.open else "$muted")
    left = f"{row.open:,} open · " if row.open else "triaged · "
    head = count + Content.styled(left if row.open < len(row.ids) else "", "$verified")
    is_told_by_label = row.by == "rule" and row.name and row.first.label.startswith(row.name)
    name = row.first.label if is_told_by_label else group_name(row)
    style = "" if row.open else "$muted"
    return head + (_tail(name, width - head.cell_length, style) if row.by == "file" else line(name, style))


def _where(row: FindingRow) -> str:
    if not isinstance(row, FindingGroup):
        return place(row)
    if row.by == "file" or not row.files:
        return ""
    return row.first.file if row.files == 1 and row.first.file else counted(row.files, "file")


def _reporters(row: FindingRow) -> str:
    is_mixed = isinstance(row, FindingGroup) and (row.by != "rule" or not row.value)
    return "" if is_mixed else ", ".join(_first(row).agents)


def _label(finding: ListedFinding) -> Content:
    """Its marks come first, where a long label can't push them out of sight."""
    return dotted(
        status_badge(finding),
        Content.styled("restricted", "$sensitive") if finding.level.rank > Level.NORMAL.rank else None,
        Content.styled("inferred", "italic $muted") if finding.inferred_from else None,
        Content.styled(f"+{len(finding.merged)} merged", "$muted") if finding.merged else None,
        line(
            finding.label,
            "strike $muted" if finding.superseded_by else "$muted" if _is_settled(finding) else "",
        ),
    )


def _verdict(file: CoveredFile) -> Content:
    if not file.covered:
        return Content.styled("not covered", "$warning")
    return badge(file.worst) if file.findings else Content.styled("✓ clean", "$verified")


def _tail(path: str, width: int, style: str = "") -> Content:
    """A path that is too long loses its beginning, since its end says more."""
    text = line(path[-width - 1 :]).plain
    if cell_len(text) > width:
        while text and cell_len(text) >= width:
            text = text[1:]
        text = "…" + text[max(0, text.find("/")) :]
    return Content.styled(text, style)
