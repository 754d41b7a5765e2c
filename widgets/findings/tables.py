"""Findings and covered files, one to a line. A severity is spelled out, never told by colour alone."""

from collections.abc import Mapping

from rich.cells import cell_len
from textual.content import Content

from vault.model.review import SUPERSEDED, UNRATED, CoveredFile, ListedFinding
from vault.model.vocabulary import Level
from widgets.line_table import Column, LineTable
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


def findings_table() -> LineTable[ListedFinding]:
    columns: list[Column[ListedFinding]] = [
        Column("Severity", lambda f, _: badge(SUPERSEDED if f.superseded_by else f.severity), 10),
        Column("Finding", lambda finding, _: _label(finding), share=7),
        Column("Where", lambda finding, width: _tail(place(finding), width, "$muted"), share=4),
        Column("Agents", lambda finding, _: line(", ".join(finding.agents), "$agent"), 20, needs=100),
    ]
    return LineTable(columns, lambda finding: finding.id, id="list")


def coverage_table() -> LineTable[CoveredFile]:
    columns: list[Column[CoveredFile]] = [
        Column("File", lambda file, width: _tail(file.file, width), share=4),
        Column(
            "Findings", lambda file, _: Content(f"{file.findings:,}" if file.covered else ""), 8, right=True
        ),
        Column("Worst", lambda file, _: _verdict(file), 11),
        Column("Covered by", lambda file, _: line(", ".join(file.agents), "$agent"), share=3),
        Column("Focus", lambda file, _: line(", ".join(file.focus), "$muted"), share=2, needs=90),
    ]
    return LineTable(columns, lambda file: file.file, id="coverage")


def _label(finding: ListedFinding) -> Content:
    """Its marks come first, where a long label can't push them out of sight."""
    return dotted(
        Content.styled("restricted", "$sensitive") if finding.level.rank > Level.NORMAL.rank else None,
        Content.styled("inferred", "italic $muted") if finding.inferred_from else None,
        Content.styled(f"+{len(finding.merged)} merged", "$muted") if finding.merged else None,
        line(finding.label, "strike $muted" if finding.superseded_by else ""),
    )


def _verdict(file: CoveredFile) -> Content:
    if not file.covered:
        return Content.styled("not covered", "$warning")
    return badge(file.worst) if file.findings else Content.styled("✓ clean", "$verified")


def _tail(path: str, width: int, style: str = "") -> Content:
    """A path that is too long loses its beginning, since its end says more."""
    text = line(path[-width - 1 :]).plain
    if cell_len(text) > width:
        while cell_len(text) >= width:
            text = text[1:]
        text = "…" + text[max(0, text.find("/")) :]
    return Content.styled(text, style)
