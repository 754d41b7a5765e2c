"""The Findings view: a run graph's findings, one by one or in groups, to triage."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

from textual.content import Content

from app.tui import editor
from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import Done, ListView
from app.tui.sections.findings import choice
from app.tui.sections.findings.choice import chooser
from app.tui.sections.findings.triage import ids_in, set_status, status_fields
from app.tui.session import Session
from vault.errors import NotFound
from vault.model.display import counted
from vault.model.review import GROUPS, FindingGroup, FindingRow, Grouping, ListedFinding
from vault.model.triage import Status
from vault.operations.memory import UNDO, OneOrMore
from vault.operations.retention import LONGEST_PAGE
from vault.operations.runs.review import LIST_FINDINGS, SHOW_FINDING, FindingsRequest, OneFinding
from widgets.detail_pane import Part
from widgets.findings.detail import copied, described
from widgets.findings.tables import finding_columns, group_counts, group_name
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import Column
from widgets.text import dotted, line

_GROUPINGS: tuple[Grouping | None, ...] = (None, *get_args(Grouping))
_WIDE = 110
_action = partial(Action, "Findings", in_footer=False)


class FindingsView(ListView[FindingRow]):
    # A finding's line is long, so the detail stays below it at any width.
    DEFAULT_CSS = """
    FindingsView.-wide .panes { layout: vertical; }
    FindingsView.-wide .panes > LineTable { width: 1fr; height: 2fr; }
    FindingsView.-wide .panes > DetailPane { width: 1fr; }
    FindingsView .panes > LineTable { height: 2fr; }
    FindingsView .panes > DetailPane { height: 1fr; }
    FindingsView.-wide.-empty .panes > LineTable { width: 0; height: 0; }
    """
    NAME, TITLE = "findings", "Findings"
    ABOUT = f"What agents and analysers found: the open ones first, the most severe on top. {choice.ABOUT}"
    SEARCH, DETAIL = "Search findings, files, rules and notes", "Finding"
    ACTIONS = (
        _action("triage", "t", "Triage", "Set a status and a note, for a whole group too", in_footer=True),
        _action("group", "b", "Group", "Group by rule, by file, by tool, or not at all", in_footer=True),
        _action("set('fixed')", "x", "Fixed", "Mark as fixed"),
        _action("set('false_positive')", "p", "False positive", "Mark as a false positive"),
        _action("set('accepted')", "a", "Accepted", "Mark as accepted: it is real, and stays"),
        _action("set('open')", "r", "Reopen", "Mark as open again"),
        _action("edit", "e", "Edit", "Open the file in $VISUAL or $EDITOR, at the line"),
        _action("separate", "m", "Separate", "Bring back a duplicate that was merged into this"),
    )
    RELOAD_ON = choice.RELOAD_ON

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._by: Grouping | None = None
        self._within: tuple[Grouping, str, str] | None = None
        """The group that was entered: how it was made, its value and its name."""
        self._subject: str | None = None
        self._counts: dict[str, int] = {}
        self._triaged = 0

    def columns(self) -> Sequence[Column[FindingRow]]:
        return finding_columns()

    def key(self, item: FindingRow) -> str:
        return item.id

    def text(self, item: FindingRow) -> str:
        return copied(item)

    def node_id(self, item: FindingRow) -> str | None:
        if isinstance(item, FindingGroup):
            return item.first.id if item.by == "file" and item.value else None
        return item.id

    def detail(self, item: FindingRow) -> Sequence[Part]:
        return described(item, self.session.clock())

    def nothing(self) -> tuple[str, str]:
        if self._within:
            return "No findings there", "Press `esc` to go back."
        advice = "They appear as agents add them. Press `v` for what is covered."
        return chooser(self).nothing("No findings in this graph", advice)

    @property
    def listing(self) -> object:
        return super().listing, chooser(self).wanted, self._by, self._within

    @property
    def state(self) -> Content:
        if narrowed := super().state:
            return narrowed
        triaged = line(f"{self._triaged:,} triaged" if self._triaged else "", "$muted")
        return dotted(group_counts(self._counts, brief=self.app.size.width < _WIDE), triaged)

    def point_at(self, subject: str) -> None:
        """The subject is a run graph's space, or a finding."""
        self._subject, self._by, self._within, self.filters = subject, None, None, {}

    def show_file(self, file: str) -> None:
        self._by, self._within = None, ("file", file, file)

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[FindingRow], str | None]:
        graph = await chooser(self).load()
        if subject := self._subject:
            self._subject = None
            await self._go_to(subject)
            graph = chooser(self).graph
        if graph is None:
            self._counts, self._triaged = {}, 0
            return [], None
        within = {self._within[0]: self._within[1]} if self._within else {}
        narrowed = {"words": self.words or None, "within": within, "by": None if within else self._by}
        request = {"space": graph.space, "limit": limit, "cursor": cursor, **narrowed, **self.filters}
        page = await self.session.call(LIST_FINDINGS, FindingsRequest.parse(request))
        self._counts, self._triaged, chooser(self).folders = page.counts, page.triaged, page.folders
        self.table.border_title = self._caption(page.total)
        return page.groups or page.findings, page.next_cursor

    async def find(self, key: str) -> FindingRow | None:
        with suppress(NotFound):
            return await self.session.call(SHOW_FINDING, OneFinding(id=key))
        return None

    async def filter_fields(self) -> Sequence[FormField]:
        tools = []
        if graph := chooser(self).graph:
            request = FindingsRequest(space=graph.space, by="tool", limit=LONGEST_PAGE)
            tools = [each.name for each in (await self.session.call(LIST_FINDINGS, request)).groups]
        return [
            FormField("rule", "Rule", placeholder="any, or its id"),
            FormField("status", "Status", choices={"": "any"} | {each.value: each.words for each in Status}),
            FormField("group", "Severity", choices={"": "any"} | {name: name for name in GROUPS}),
            FormField("tool", "Tool", choices={"": "any"} | {name: name for name in tools if name}),
        ]

    def filter_words(self) -> str:
        return " · ".join(Status(v).words if name == "status" else v for name, v in self.filters.items())

    def open(self, item: FindingRow) -> None:
        if isinstance(item, FindingGroup):
            self._within = item.by, item.value, group_name(item)
            self.reload()
        else:
            super().open(item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        finding = self._finding_here
        needs = {
            "triage": self.current,
            "set": self.current,
            "group": chooser(self).graph,
            "edit": finding and finding.file,
            "separate": finding and finding.merged,
        }
        if action in needs:
            return bool(needs[action])
        return bool(action == "clear" and self._within) or super().check_action(action, parameters)

    def action_clear(self) -> None:
        is_busy = self.table.marked or self.has_class("-zoomed") or self._search.has_focus
        if self._within and not is_busy:
            if self._by:
                super().point_at(FindingGroup.id_for(*self._within[:2]))
            self._within = None
            self.reload()
        else:
            super().action_clear()

    def action_group(self) -> None:
        self._by, self._within = _GROUPINGS[(_GROUPINGS.index(self._by) + 1) % len(_GROUPINGS)], None
        self.reload()

    def action_set(self, status: str) -> None:
        # A triaged row moves below the open ones, and the cursor must not follow it there.
        self.act(partial(set_status, self.session, Status(status), None), removes=status != Status.OPEN)

    def action_triage(self) -> None:
        rows = self.chosen

        async def submit(values: Values) -> None:
            status = Status(values["status"])
            done = await set_status(self.session, status, values["note"], rows)
            self.table.marked.clear()
            if status is not Status.OPEN and self.current in rows:
                later = self.table.items[self.table.items.index(self.current) :]
                following = next((row.id for row in later if row not in rows), None)
                self.table.point_at(following or "")
            self.did(done)

        if rows and self.screen.is_active:
            title = f"Triage {counted(len(ids_in(rows)), 'finding')}"
            self.app.push_screen(FormDialog(title, status_fields(rows), "Set", submit=submit))

    def action_edit(self) -> None:
        if (finding := self._finding_here) and finding.file:
            Job(
                self, partial(editor.edit, self.app, chooser(self).folders, finding.file, finding.line)
            ).start()

    def action_separate(self) -> None:
        async def separate(values: Values) -> None:
            await self.session.call(UNDO, OneOrMore(id=values["wording"]))
            self.did(Done("It is a finding of its own again."))

        if finding := self._finding_here:
            entry = FormField(
                "wording", "Duplicate", choices={each.id: each.label for each in finding.merged}
            )
            note = "It becomes a finding of its own again."
            self.app.push_screen(FormDialog("Undo a merge", [entry], "Separate", submit=separate, note=note))

    @property
    def _finding_here(self) -> ListedFinding | None:
        return self.current if isinstance(self.current, ListedFinding) else None

    async def _go_to(self, subject: str) -> None:
        section = chooser(self)
        if any(graph.space == subject for graph in section.graphs):
            section.wanted = subject
        else:
            if finding := await self.find(subject):
                section.wanted = finding.space
            super().point_at(subject)
        self.reload()

    def _caption(self, total: int) -> Content:
        caption = chooser(self).caption(counted(total, "finding"))
        if self._within:
            return dotted(line(self._within[2], "bold"), caption)
        return dotted(line(f"By {self._by}" if self._by else "", "bold"), caption)
