"""The Projects view: what each project holds, and the person's say over its name, folders and links."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from app.tui.actions import Action
from app.tui.command_line import typed_path
from app.tui.list_view import Done, ListView
from app.tui.section import NarrowTo
from app.tui.session import Session
from vault.errors import Invalid
from vault.formats.checkout import find_checkout
from vault.model.claims import folder_claim
from vault.model.display import counted
from vault.model.events import EventType
from vault.operations.base import Nothing, Operation
from vault.operations.projects import (
    COUNT_PROJECTS,
    DETACH_FOLDER,
    FIND_PROJECT,
    LINK_PROJECTS,
    MERGE_PROJECTS,
    RENAME_PROJECT,
    UNLINK_PROJECTS,
    CountedProject,
    DetachRequest,
    FindProjectRequest,
    ProjectView,
    RenameProjectRequest,
    TwoProjects,
)
from widgets.choice_dialog import ChoiceDialog
from widgets.detail_pane import Part
from widgets.fields import labelled
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import Column
from widgets.text import block, line

_action = partial(Action, "Projects")


class _MergeDialog(ChoiceDialog[bool]):
    def __init__(self, project: CountedProject, other: CountedProject) -> None:
        super().__init__("Merge them? It can't be undone", "No", {"Merge": True})
        self._said = (
            f"{project.name} ({_holdings(project)}) becomes part of {other.name} ({_holdings(other)}). "
            "Nothing is lost, and the agents of each read and change all of it."
        )

    def compose_body(self) -> ComposeResult:
        yield Static(block(self._said))


class ProjectsView(ListView[CountedProject]):
    NAME = "projects"
    TITLE = "Projects"
    ABOUT = "Each repository or marked folder has memories of its own, which only its agents read."
    SEARCH = "Search names, folders and remotes"
    DETAIL = "Project"
    ACTIONS = (
        _action("open", "enter", "Show", "Narrow the app to this project"),
        _action("rename", "e", "Rename", "Give the project another name"),
        _action("merge", "m", "Merge", "Make it part of another project, for good"),
        _action("link", "L", "Link", "Let its agents read another project"),
        _action("unlink", "U", "Unlink", "Stop its agents from reading a linked project"),
        _action("detach", "D", "Detach", "Give a clone, worktree or subfolder its own project", False),
    )
    LACKS = frozenset({"filter", "file", "graph", "mark", "mark_all"})
    RELOAD_ON = frozenset(
        {EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.GRAPH_CHANGED, EventType.SYNCED}
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._projects: dict[str, CountedProject] = {}

    def columns(self) -> Sequence[Column[CountedProject]]:
        def where(project: CountedProject, width: int) -> Content:
            text = next(iter([*project.remotes, *project.folders]), "")
            return line(f"…{text[1 - width :]}" if len(text) > width else text, "$muted")

        return [
            Column("Project", lambda project, _: line(project.name), share=2),
            Column("Where", where, share=3, needs=60),
            Column("Memories", lambda project, _: line(f"{project.memories:,}"), width=8, right=True),
            Column("Sessions", lambda project, _: line(f"{project.sessions:,}"), width=8, right=True),
        ]

    def key(self, item: CountedProject) -> str:
        return item.id

    def text(self, item: CountedProject) -> str:
        return item.name

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[CountedProject], None]:
        projects = (await self.session.call(COUNT_PROJECTS, Nothing())).projects
        self._projects = {each.id: each for each in projects}
        words = self.words.casefold().split()
        texts = ((each, " ".join([each.name, *each.folders, *each.remotes]).casefold()) for each in projects)
        return [each for each, text in texts if all(word in text for word in words)], None

    def detail(self, item: CountedProject) -> Sequence[Part]:
        def lines(texts: Sequence[str]) -> Content:
            return Content("\n").join(map(line, texts))

        fields = [
            ("Holds", line(_holdings(item))),
            ("Folders", lines(item.folders) or line("None on this machine", "$muted")),
            ("Remotes", lines(item.remotes)),
            ("Reads", lines([each.name for each in self._projects.values() if each.id in item.links])),
            ("Read by", lines([each.name for each in self._projects.values() if item.id in each.links])),
        ]
        return [line(item.name, "bold"), labelled(fields)]

    def nothing(self) -> tuple[str, str]:
        return "No projects yet", "One appears when an agent first remembers something in a git repository."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("rename", "merge", "link", "unlink", "detach") and self.current is None:
            return False
        if self.current and action in ("merge", "link", "unlink"):
            return bool(self._others(self.current, action))
        return super().check_action(action, parameters)

    def open(self, item: CountedProject) -> None:
        if item.store:
            self.post_message(NarrowTo(item.store))
        else:
            self.notify("It has no memories yet. For its sessions, press f in Sessions.")

    def action_rename(self) -> None:
        if (project := self.current) is None:
            return

        async def rename(name: str) -> Done:
            request = {"project": project.id, "name": name, "turn": await self._next_turn(project.id)}
            after = await self.session.call(RENAME_PROJECT, RenameProjectRequest.parse(request))
            return Done(f"It is called {after.name}.", show=after.id)

        async def submit(values: Values) -> None:
            done = await rename(values["name"])
            self.did(Done(done.said, partial(rename, project.own_name), done.show))

        field = FormField("name", "Name", project.own_name, required=True)
        self.app.push_screen(FormDialog(f"Rename {project.name}", [field], "Rename", submit=submit))

    def action_merge(self) -> None:
        async def merge(project: CountedProject, other: CountedProject) -> Done:
            await self._decide(MERGE_PROJECTS, project.id, other.id)
            return Done(f"{project.name} is merged into {other.name}.", show=other.id)

        def confirm(project: CountedProject, other: CountedProject) -> None:
            work = partial(merge, project, other)
            self.app.push_screen(
                _MergeDialog(project, other), lambda yes: self.perform(work) if yes else None
            )

        self._pick(
            "merge", "Into", "The two become one, under the other's name. You are asked first.", confirm
        )

    def action_link(self) -> None:
        note = "Its agents may then read the other's memories, but not change them."
        self._pick("link", "Reads", note, lambda *two: self.perform(self._linking(*two, is_linked=True)))

    def action_unlink(self) -> None:
        note = "Its agents no longer read the other's memories."
        self._pick("unlink", "From", note, lambda *two: self.perform(self._linking(*two, is_linked=False)))

    def action_detach(self) -> None:
        if (project := self.current) is None:
            return

        async def rejoin(own: str) -> Done:
            await self._decide(MERGE_PROJECTS, own, project.id)
            return Done(f"It is part of {project.name} again.", show=project.id)

        async def submit(values: Values) -> None:
            folder = typed_path(values["folder"], folder=True).resolve()
            checkout = await self.session.run(find_checkout, folder, named=True)
            if checkout is None or not await self._is_in(project, folder):
                raise Invalid(f"{folder} is not part of {project.name}; name one of its folders")
            own = await self.session.call(DETACH_FOLDER, DetachRequest(checkout=checkout))
            undo = None if own.id == project.id else partial(rejoin, own.id)
            self.did(Done(f"The folder has its own project, {own.name}.", undo, own.id))

        field = FormField("folder", "Folder", next(iter(project.folders), ""), required=True, is_path=True)
        note = "A clone, worktree or subfolder gets an empty project. What was stored so far stays here."
        self.app.push_screen(
            FormDialog(f"Detach from {project.name}", [field], "Detach", submit=submit, note=note)
        )

    async def _is_in(self, project: CountedProject, folder: Path) -> bool:
        checkout = await self.session.run(find_checkout, folder)
        asked = {"word": folder_claim(folder), "folder": folder_claim(folder), "checkout": checkout}
        return (await self.session.call(FIND_PROJECT, FindProjectRequest.parse(asked))).id == project.id

    def _others(self, project: CountedProject, action: str) -> list[CountedProject]:
        others = [each for each in self._projects.values() if each.id != project.id]
        return [
            each for each in others if action == "merge" or (each.id in project.links) == (action == "unlink")
        ]

    def _pick(
        self, action: str, label: str, note: str, then: Callable[[CountedProject, CountedProject], None]
    ) -> None:
        """Asks for the other project of a decision about the current one."""
        if (project := self.current) is None:
            return
        others = {each.id: each for each in self._others(project, action)}
        field = FormField("other", label, choices={key: each.name for key, each in others.items()})
        form = FormDialog(f"{action.title()} {project.name}", [field], action.title(), note=note)
        self.app.push_screen(form, lambda values: then(project, others[values["other"]]) if values else None)

    def _linking(
        self, project: CountedProject, other: CountedProject, *, is_linked: bool
    ) -> Callable[[], Awaitable[Done]]:
        async def set_link(stands: bool) -> Done:
            await self._decide(LINK_PROJECTS if stands else UNLINK_PROJECTS, project.id, other.id)
            said = f"Agents in {project.name} {'may' if stands else 'do not'} read {other.name}."
            return Done(said, partial(set_link, not stands) if stands == is_linked else None, project.id)

        return partial(set_link, is_linked)

    async def _decide(self, operation: Operation[TwoProjects, ProjectView], project: str, other: str) -> None:
        request = TwoProjects(project=project, other=other, turn=await self._next_turn(project))
        await self.session.call(operation, request)

    async def _next_turn(self, project: str) -> int:
        return (await self.session.call(FIND_PROJECT, FindProjectRequest(word=project))).turn


def _holdings(project: CountedProject) -> str:
    return f"{counted(project.memories, 'memory', 'memories')}, {counted(project.sessions, 'session')}"
