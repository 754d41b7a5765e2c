"""A synthesis as Markdown for a pull request.

What agents and tools wrote stays text: it can't become a link, an image, a heading, HTML or a mention.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from vault.features.export.export_graph import ExportNode
from vault.features.export.twins import together
from vault.model.display import clipped, counted, printable
from vault.model.triage import Status, is_still_reported, note_of
from vault.model.vocabulary import Severity
from vault.operations.export import Synthesis

UNRATED = "unspecified"
UNREADABLE = "restricted"
ORDER = [*(severity.value for severity in reversed(Severity)), UNRATED, UNREADABLE]

_FLOOD = 5
"""A rule with more results than this is folded to a count."""
_FILES_NAMED = 3
_LONGEST_DETAIL = 2000
# An underscore inside a word is no emphasis, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$]|(?<![^\W_])_|_(?![^\W_])")
_LINE_OPENING = re.compile(r"^(\d*)((?<=\d)[.)]|^[-+=])")
_CODE_OR_WORD = re.compile(r"(?<!`)`([^`]+)`(?!`)|[^\s`]+|.")
# Forges make links of addresses, mentions and issue numbers even when escaped, but never inside code.
_LINKED = re.compile(r"://|www\.|@\w|#\d", re.I)


def as_markdown(name: str, report: Synthesis, findings: list[ExportNode]) -> str:
    """`findings` has every status. A withheld one is a placeholder, with the severity to list it under."""
    current = [each for each in findings if not Status.of(each.metadata).is_dismissed]
    back = [each for each in findings if is_still_reported(each.metadata)]
    accepted = [each for each in current if Status.of(each.metadata) is Status.ACCEPTED]
    still_open = [each for each in current if Status.of(each.metadata) is Status.OPEN]
    lines = [f"# Findings of {_plain(name)}", "", _summary(findings, still_open)]
    if back:
        lines += _section(f"Marked fixed, but still reported ({len(back):,})", _listed(back))
    sections: defaultdict[str, list[list[ExportNode]]] = defaultdict(list)
    for entry in _entries(still_open):
        sections[_severity(entry[0])].append(entry)
    counts = Counter(map(_severity, still_open))
    for severity in filter(sections.get, ORDER):
        heading = f"{severity.capitalize()} ({counts[severity]:,})"
        lines += _section(heading, (line for entry in sections[severity] for line in _item(entry)))
    if accepted:
        lines += _section(f"Accepted ({len(accepted):,})", _listed(accepted))
    if report.architecture_insights:
        lines += _section("Architecture insights", (f"- {_plain(i)}" for i in report.architecture_insights))
    prevented = report.duplicate_work_prevented
    if prevented.files_skipped:
        lines += _section("Duplicate work prevented", [f"- Files skipped: {prevented.files_skipped}"])
        if prevented.estimated_savings:
            lines.append(f"- Estimated savings: {prevented.estimated_savings}")
    return "\n".join(lines) + "\n"


def _summary(findings: list[ExportNode], still_open: list[ExportNode]) -> str:
    if not findings:
        return "No findings."
    severities, statuses = (
        Counter(map(_severity, still_open)),
        Counter(Status.of(f.metadata) for f in findings),
    )
    by_severity = ", ".join(f"{severities[name]:,} {name}" for name in ORDER if severities[name])
    sentences = [f"**{counted(len(still_open), 'open finding')}**" + (by_severity and f": {by_severity}")]
    if settled := [f"{statuses[s]:,} {s.words}" for s in Status if statuses[s] and s is not Status.OPEN]:
        sentences.append(f"Triaged: {', '.join(settled)}")
    if agents := sorted({agent for finding in findings for agent in finding.agents}):
        sentences.append(f"Reported by {_plain(', '.join(agents))}")
    return ". ".join(sentences) + "."


def _entries(findings: list[ExportNode]) -> list[list[ExportNode]]:
    """Floods of one rule, and findings with their twins. The most severe come first, in and among them."""
    rules: defaultdict[object, list[ExportNode]] = defaultdict(list)
    for finding in findings:
        rules[_rule(finding)].append(finding)
    floods = [some for rule, some in rules.items() if rule and len(some) > _FLOOD]
    rest = [finding for rule, some in rules.items() if not (rule and len(some) > _FLOOD) for finding in some]
    entries = [
        sorted(entry, key=_rank) for entry in (*together(rest), *sorted(floods, key=len, reverse=True))
    ]
    return sorted(entries, key=lambda entry: _rank(entry[0]))


def _listed(findings: list[ExportNode]) -> list[str]:
    return [line for entry in _entries(findings) for line in _item(entry, with_severity=True)]


def _item(entry: list[ExportNode], *, with_severity: bool = False) -> list[str]:
    first = entry[0]
    if len(entry) > _FLOOD and _rule(first) and len(set(map(_rule, entry))) == 1:
        return _flood(entry, with_severity)
    lines = [f"- {_headline(first, with_severity)}", *(f"  - {line}" for line in _details(first))]
    for twin in entry[1:]:
        lines.append(f"  - **Likely the same:** {_headline(twin, twin.severity != first.severity)}")
        lines += [f"    - {line}" for line in _details(twin) if line not in _details(first)]
    return lines


def _flood(findings: list[ExportNode], with_severity: bool) -> list[str]:
    first, files = findings[0], Counter(finding.file for finding in findings if finding.file)
    example = "" if len({finding.label for finding in findings}) == 1 else "such as "
    lines = [f"- **{len(findings):,} ×** {example}{_plain(first.label)}{_source(first, with_severity)}"]
    if files:
        # Where it is serious, every place is worth a look.
        if _rank(first)[0] <= ORDER.index(Severity.HIGH):
            lines.append(
                f"  - In {', '.join(_code(_place(finding)) for finding in findings if finding.file)}"
            )
        else:
            named = ", ".join(f"{_code(file)} ({count})" for file, count in files.most_common(_FILES_NAMED))
            more = len(files) - _FILES_NAMED
            lines[0] += f" in {named}" + (f" and {counted(more, 'more file')}" if more > 0 else "")
    shared = set.intersection(*(set(_details(finding)) for finding in findings))
    return [*lines, *(f"  - {line}" for line in _details(first) if line in shared)]


def _headline(finding: ExportNode, with_severity: bool) -> str:
    place = f"{_code(_place(finding))} " if finding.file else ""
    return f"{place}{_plain(finding.label)}{_source(finding, with_severity)}"


def _source(finding: ExportNode, with_severity: bool) -> str:
    facts = [with_severity and finding.severity, *finding.agents, finding.metadata.get("cwe")]
    told = ", ".join(str(fact) for fact in facts if fact)
    return told and f" *({_plain(told)})*"


def _details(finding: ExportNode) -> list[str]:
    metadata = finding.metadata
    parts = {
        "": metadata.get("description"),
        "**Fix:** ": metadata.get("fix"),
        "**Note:** ": note_of(metadata),
    }
    return [name + _prose(value) for name, value in parts.items() if value and str(value).strip()]


def _place(finding: ExportNode) -> str:
    line = finding.metadata.get("line")
    return f"{finding.file}" if line is None else f"{finding.file}:{line}"


def _severity(finding: ExportNode) -> str:
    return finding.severity or UNRATED


def _rank(finding: ExportNode) -> tuple[int, bool]:
    """A linter's results come last among their severity."""
    return ORDER.index(_severity(finding)), finding.metadata.get("security") is False


def _rule(finding: ExportNode) -> tuple[str, ...] | None:
    rule = finding.metadata.get("rule")
    return (
        (str(finding.metadata.get("agent")), str(rule), _severity(finding), note_of(finding.metadata))
        if rule
        else None
    )


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    return ["", f"## {heading}", "", *lines]


def _prose(value: object) -> str:
    text = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    return _plain(clipped(re.sub(r"\n\s*\n", "\n", text.strip()), _LONGEST_DETAIL))


def _plain(text: str) -> str:
    """Escaped, apart from its own code spans."""
    pieces: list[str] = []
    for found in _CODE_OR_WORD.finditer(printable(text, one_line=True).strip()):
        if found[1] or _LINKED.search(found[0]):
            # Backticks that touch would read as a longer fence.
            gap = " " if pieces and pieces[-1].endswith("`") else ""
            pieces.append(gap + _code(found[1] or found[0]))
        else:
            pieces.append(_MARKUP.sub(r"\\\g<0>", found[0]))
    return _LINE_OPENING.sub(r"\1\\\2", "".join(pieces))


def _code(text: str) -> str:
    text = printable(text, one_line=True)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"
