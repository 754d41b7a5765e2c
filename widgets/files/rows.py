"""Files, and the entries of one file's page, as rows and as details."""

from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from vault.model.triage import Status
from vault.operations.files import KNOWN, FileEntry, FilePage, Group, ListedFile
from widgets.detail_pane import Part, rule
from widgets.fields import labelled
from widgets.findings.tables import badge
from widgets.line_table import Column
from widgets.markdown import inline, markdown
from widgets.text import dotted, line
from widgets.times import relative

_PROSE = ("memories", "rules")
_IN_A_ROW = 300
_OPENS = {
    "memories": "the memory",
    "rules": "the rule",
    "sessions": "the session",
    "findings": "the finding",
    "symbols": "it in the Graph",
}


@dataclass(frozen=True)
class PageRow:
    group: Group
    count: int
    entry: FileEntry | None
    """None stands for the rest of the group."""
    is_first: bool = False
    left_out: int = 0


Row = ListedFile | PageRow


def page_rows(page: FilePage, *, is_whole: bool, is_start: bool) -> list[PageRow]:
    """With `is_whole`, the page has every group, and each that was cut ends in a row for its rest."""
    rows = []
    for group, count in page.counts.items():
        entries = [entry for entry in page.entries if entry.group == group]
        rows += [PageRow(group, count, entry, is_start and entry is entries[0]) for entry in entries]
        if is_whole and count > len(entries):
            rows.append(PageRow(group, count, None, left_out=count - len(entries)))
    return rows


def file_columns(*, with_project: bool) -> list[Column[ListedFile]]:
    columns: list[Column[ListedFile]] = [
        Column("File", lambda file, width: _path(file.path, width), share=1),
        Column("Known", lambda file, _: line(" ".join(file.known), "$muted"), len(" ".join(KNOWN))),
        Column("Project", lambda file, _: line(file.place, "$muted"), 12),
    ]
    return columns if with_project else columns[:-1]


def page_columns() -> list[Column[PageRow]]:
    return [
        Column("Kind", lambda row, _: _heading(row), 14),
        Column("What", _what, share=2),
        Column("How", lambda row, _: _tie(row.entry), share=1),
    ]


def file_detail(file: ListedFile, page: FilePage | None = None, *, is_missing: bool = False) -> list[Part]:
    """With its `page`, the first entries of each group too."""
    parts: list[Part] = [dotted(line(file.path, "bold"), line(file.place, "$muted"))]
    if is_missing:
        parts.append(Content.styled("Not in the project's folder", "$warning"))
    if page is None:
        return parts
    rows = page_rows(page, is_whole=False, is_start=True)

    def first_entries(width: int) -> list[Content]:
        lines = []
        for row in rows:
            lines += [_heading(row)] if row.is_first else []
            lines.append(_what(row, width - 2).truncate(width - 2, ellipsis=True).pad_left(2))
        return lines

    return [*parts, first_entries, Content.styled("enter opens its page", "$muted")]


def entry_detail(row: PageRow, now: datetime) -> list[Part]:
    if (entry := row.entry) is None:
        return [Content.styled(f"enter lists all {row.count:,} {row.group}", "$muted")]
    fields = [
        ("Severity", badge(entry.severity) if entry.severity else Content()),
        ("Status", line(entry.status.words if entry.status else "")),
        ("Line", line(entry.line or "")),
        ({"findings": "Graph", "rules": "For"}.get(row.group, "How"), line(entry.note)),
        ("Level", line("secret" * entry.sealed, "$secret")),
        ("By", dotted(line(entry.by, "$agent"), line(relative(entry.at, now) if entry.at else "", "$muted"))),
    ]
    text = markdown(entry.text) if row.group in _PROSE else line(entry.text, "bold")
    opens = f"enter opens {_OPENS[row.group]}" if row.group in _OPENS else "enter goes to that file"
    return [text, rule, labelled(fields), Content.styled(opens, "$muted")]


def _heading(row: PageRow) -> Content:
    if not row.is_first:
        return Content()
    return Content.assemble((row.group.title(), "bold $primary"), (f" {row.count:,}", "$muted"))


def _what(row: PageRow, width: int) -> Content:
    if (entry := row.entry) is None:
        return Content.styled(f"… {row.left_out:,} more", "$muted")
    if entry.other:
        return _path(entry.text, width)
    if row.group == "findings":
        label = line(entry.text, "" if entry.status is Status.OPEN else "$muted")
        return badge(entry.severity) + " " + label
    return inline(" ".join(entry.text[:_IN_A_ROW].split())) if row.group in _PROSE else line(entry.text)


def _tie(entry: FileEntry | None) -> Content:
    if entry is None:
        return Content()
    if entry.status:
        return dotted(
            line(entry.status.words, "$muted"), line(f"line {entry.line}" * bool(entry.line), "$muted")
        )
    return line(entry.note, "$muted")


def _path(path: str, width: int) -> Content:
    """Its folders are muted, and are what gives way."""
    folder, slash, name = path.rpartition("/")
    whole = line(folder + slash, "$muted") + line(name)
    if whole.cell_length <= width:
        return whole
    start = next(
        at for at in range(max(len(whole) - width, 0), len(whole) + 1) if whole[at:].cell_length < width
    )
    return Content.styled("…", "$muted") + whole[start:]
