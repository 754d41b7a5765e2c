"""A synthesis as Markdown, in which a label can't become a link, an image, a heading or HTML."""

import re

from vault.model.display import printable
from vault.operations.export import Synthesis

# An underscore inside a word is no emphasis, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def as_markdown(name: str, report: Synthesis) -> str:
    stats, prevented = report.graph_stats, report.duplicate_work_prevented
    lines = [f"# Findings of {_plain(name)}", ""]
    lines += ["| findings | entities | concepts | nodes | edges | agents |", "|---|---|---|---|---|---|"]
    lines.append(
        f"| {stats.findings} | {stats.entities} | {stats.concepts} | {stats.total_nodes} "
        f"| {stats.total_edges} | {stats.agents_contributed} |"
    )
    if not report.findings_summary:
        lines += ["", "No findings."]
    for group in report.findings_summary or []:
        lines += _section(f"{group.severity.capitalize()} ({group.count})", group.items)
    if report.architecture_insights:
        lines += _section("Architecture insights", report.architecture_insights)
    lines += _section("Duplicate work prevented", [f"Files skipped: {prevented.files_skipped}"])
    if prevented.estimated_savings:
        lines.append(f"- Estimated savings: {prevented.estimated_savings}")
    return "\n".join(lines) + "\n"


def _section(heading: str, items: list[str]) -> list[str]:
    return ["", f"## {heading}", "", *(f"- {_plain(item)}" for item in items)]


def _plain(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text, one_line=True).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
