"""The files that the vault knows, and one page for each. Every move between them can be taken back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from textual.content import Content

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.editor import edit, locate
from app.tui.list_view import ListView
from app.tui.section import OpenSection
from app.tui.session import Session
from vault.errors import Denied, Invalid, NotFound
from vault.model.events import EventType
from vault.operations.files import (
    FILE_PAGE,
    FILES_OF,
    GROUPS,
    KNOWN,
    LIST_FILES,
    FilePage,
    FileRef,
    FileRequest,
    FilesOf,
    Group,
    ListedFile,
    ListFiles,
)
from widgets.detail_pane import Part
from widgets.files.rows import PageRow, Row, entry_detail, file_columns, file_detail, page_columns, page_rows
from widgets.form_dialog import FormField, Values
from widgets.line_table import Column
from widgets.text import dotted, line

_HERE = "memories/files"
_IN_A_GROUP, _IN_A_PREVIEW = 6, 3
_STEPS_KEPT = 200
_VIEWS = {
    "memories": "memories",
    "rules": "memories/rules",
    "sessions": "memories/sessions",
    "findings": "findings",
    "symbols": "graph",
}


@dataclass(frozen=True)
class _Position:
    """A file's page, or the files of a `subject`, or else the list of all files."""

    file: FileRef | None = None
    subject: str | None = None


@dataclass(frozen=True)
class _Step:
    position: _Position
    words: str
    filters: Values
    row: str | None


def _is_missing(page: FilePage) -> bool:
    """Memories also name examples, and files that have moved. Of one outside a project, nothing is said."""
    try:
        locate(page.folders, page.file.path)
    except NotFound:
        return bool(page.folders)
    except (Denied, Invalid):
        return False
    return False


class FilesView(ListView[Row]):
    DEFAULT_CSS = """
    FilesView.-page .panes > DetailPane { height: 6; }
    FilesView.-wide .panes > DetailPane { width: 1.5fr; height: 1fr; }
    FilesView.-zoomed .panes > DetailPane { width: 1fr; height: 1fr; }
    """
    NAME, TITLE = "files", "Files"
    ABOUT = (
        "All that is known about one file: its memories, rules, sessions and findings, "
        "and after `lockleaf ingest` its callers and imports. F leads here from any of them."
    )
    SEARCH, DETAIL = "A path, or parts of one", "Detail"
    ACTIONS = (
        Action(TITLE, "open", "enter", "Open", "Open the file's page, or the row in its own view"),
        Action(TITLE, "back", "b,backspace", "Back", "Return to where you came from"),
        Action(TITLE, "edit", "e", "Editor", "Open the file in $VISUAL or $EDITOR"),
    )
    LACKS = frozenset({"undo"})
    RELOAD_ON = frozenset({EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.GRAPH_CHANGED})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._position, self._space = _Position(), session.space and session.space.id
        self._trail: deque[_Step | str] = deque(maxlen=_STEPS_KEPT)
        """Earlier positions, and the views from which this one was entered."""

    def columns(self) -> Sequence[Column[Row]]:
        return cast(Sequence[Column[Row]], file_columns(with_project=False))

    def key(self, row: Row) -> str:
        if isinstance(row, ListedFile):
            return f"{row.project}:{row.path}"
        return f"{row.group}:{row.entry.id if row.entry else ''}"

    def text(self, row: Row) -> str:
        if isinstance(row, ListedFile):
            return row.path
        return row.entry.text if row.entry else ""

    def node_id(self, row: Row) -> str | None:
        return row.entry.id if isinstance(row, PageRow) and row.entry else None

    @property
    def listing(self) -> object:
        return super().listing, self._position

    @property
    def state(self) -> Content:
        file = self._position.file
        return dotted(super().state, line(file.place if file else "", "$muted"))

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[Row], str | None]:
        position, group = self._position, cast(Group | None, self.filters.get("kind"))
        if position.file:
            page = await self._page(position.file, limit if group else _IN_A_GROUP, group, cursor)
            return page_rows(page, is_whole=not group, is_start=not cursor), page.next_cursor
        if position.subject:
            files = await self._files_of(position.subject)
            if len(files) == 1 and position == self._position:
                self._position = _Position(files[0])
                self.reload()
            return files, None
        asked = {"search": self.words, "having": self.filters.get("with"), "space": self._space}
        request = ListFiles.model_validate({**asked, "limit": limit, "cursor": cursor})
        reply = await self.session.call(LIST_FILES, request)
        return reply.files, reply.next_cursor

    def detail(self, row: Row) -> Sequence[Part]:
        return file_detail(row) if isinstance(row, ListedFile) else entry_detail(row, self.session.clock())

    async def full_detail(self, row: Row) -> Sequence[Part] | None:
        if not isinstance(row, ListedFile):
            return None
        page = await self._page(row, _IN_A_PREVIEW)
        return file_detail(row, page, is_missing=await self.session.run(_is_missing, page))

    def nothing(self) -> tuple[str, str]:
        if self._position.file:
            return "Nothing is known about this file", "Press `b` to go back, or `/` to find another."
        if self._position.subject:
            return "That names no file", "Press `b` to go back, or `/` to find a file."
        return (
            "No files yet",
            "They appear as agents name them. To add your code, run `lockleaf ingest PATH`.",
        )

    async def filter_fields(self) -> Sequence[FormField]:
        if self._position.file:
            return [FormField("kind", "Kind", choices={"": "any"} | {group: group for group in GROUPS})]
        return [FormField("with", "Files with", choices={"": "anything"} | {kind: kind for kind in KNOWN})]

    def filter_words(self) -> str:
        return self.filters.get("kind") or super().filter_words()

    def reload(self) -> None:
        if (space := self.session.space and self.session.space.id) != self._space:
            self._space = space
            self._trail.clear()
            self._arrive(_Step(_Position(), "", {}, None))
        super().reload()

    def point_at(self, subject: str) -> None:
        self._space = self.session.space and self.session.space.id
        if (origin := self.session.came_from) == _HERE:
            self._go(_Position(subject=subject))
        else:
            self._trail.clear()
            self._trail.append(origin)
            self._arrive(_Step(_Position(subject=subject), "", {}, None))

    def open(self, row: Row) -> None:
        file = self._position.file
        if isinstance(row, ListedFile):
            self._go(_Position(row))
        elif row.entry is None:
            self._go(self._position, {"kind": row.group})
        elif file and row.entry.other:
            self._go(_Position(file.model_copy(update={"path": row.entry.other})))
        else:
            self.post_message(OpenSection(_VIEWS[row.group], row.entry.id))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        able = {
            "back": self._trail,
            "edit": self._position.file or self.current,
            "filter": not self._position.subject,
            "copy_id": self.current and self.node_id(self.current),
        }
        if action == "clear" and self._trail:
            return True
        return bool(able.get(action, True)) and super().check_action(action, parameters)

    def action_search(self) -> None:
        if self._position != _Position():
            self._go(_Position())
        super().action_search()

    def action_clear(self) -> None:
        """With nothing left to clear, it goes back."""
        if super().check_action("clear", ()):
            super().action_clear()
        else:
            self.action_back()

    def action_back(self) -> None:
        step = self._trail.pop()
        self._arrive(_Step(_Position(), "", {}, None) if isinstance(step, str) else step)
        if isinstance(step, str):
            self.post_message(OpenSection(step))
        else:
            self.reload()

    def action_edit(self) -> None:
        row = self.current
        file = row if isinstance(row, ListedFile) else self._position.file
        entry = row.entry if isinstance(row, PageRow) else None

        async def run() -> None:
            if file:
                folders = (await self._page(file, 1, "rules")).folders
                await edit(
                    self.app, folders, (entry and entry.other) or file.path, entry.line if entry else None
                )

        Job(self, run).start()

    async def _page(
        self, file: FileRef, limit: int, group: Group | None = None, cursor: str | None = None
    ) -> FilePage:
        request = FileRequest(path=file.path, project=file.project, group=group, limit=limit, cursor=cursor)
        return await self.session.call(FILE_PAGE, request)

    async def _files_of(self, subject: str) -> list[ListedFile]:
        try:
            return (await self.session.call(FILES_OF, FilesOf(node=subject))).files
        except NotFound:
            self.notify("That is not here any more.")
            return []

    def _go(self, position: _Position, filters: Values | None = None) -> None:
        here = _Step(
            self._position, self.words, self.filters, self.key(self.current) if self.current else None
        )
        self._trail.append(here)
        self._arrive(replace(here, position=position, words="", filters=filters or {}, row=None))
        self.reload()

    def _arrive(self, step: _Step) -> None:
        self._position, self.filters, self._wanted = step.position, step.filters, step.row
        self._search.value = step.words
        self._search.set_class(bool(step.words), "-in-use")
        self.zoom(False)

    def _loaded(self, is_new: bool) -> None:
        # The columns change only with the rows, which they must fit.
        file, subject = self._position.file, self._position.subject
        projects = {row.project for row in self.pager.items.values() if isinstance(row, ListedFile)}
        columns = page_columns() if file else file_columns(with_project=len(projects) > 1)
        self.table.columns = cast(Sequence[Column[Row]], columns)
        self.table.border_title = line(file.path if file else "Which file?" if subject else self.TITLE)
        self.set_class(file is not None, "-page")
        super()._loaded(is_new)
