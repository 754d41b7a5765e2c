"""Leaving any dialog for a section, as to answer a request, and coming back to what was being typed."""

from textual.widgets import TextArea

from app.tui.actions import Action
from app.tui.drafts import drafts_of
from app.tui.sections import SECTIONS
from app.tui.sections.approvals.section import QUEUE, Approvals
from app.tui.textual_internals import GuardedApp
from app.tui.workspace import Workspace
from widgets.form_dialog import FormDialog

_KEYS = {kind.NAME: f"f{number}" for number, kind in enumerate(SECTIONS, 1)}
# On the app and with priority, since a dialog hides the workspace's keys and a text area has its own F6.
JUMPS = tuple(
    Action("Jump", f"jump('{name}')", key, name, "", in_footer=False, priority=True)
    for name, key in _KEYS.items()
)


class Detours:
    def __init__(self, app: GuardedApp) -> None:
        self._app = app
        self._set_aside = drafts_of(app).set_aside
        self._left: str | None = None
        """The place in which the person was typing."""

    async def jump(self, workspace: Workspace, section: str) -> None:
        """Sets a draft aside, and cancels any other dialog."""
        app, here = self._app, workspace.place
        is_there = here == QUEUE if section == Approvals.NAME else section == workspace.section.NAME
        if isinstance(workspace.focused, TextArea) and not workspace.focused.read_only and not is_there:
            self._left = here
        while workspace in app.screen_stack[:-1]:
            if not (isinstance(dialog := app.screen, FormDialog) and dialog.is_in_use):
                await dialog.dismiss(None)
            elif is_there and here != QUEUE:
                return
            else:
                # The queue is never covered, so a form that was opened over it waits in the next view.
                self._left = f"{Approvals.NAME}/{Approvals.VIEWS[1].NAME}" if here == QUEUE else here
                self._set_aside.append((self._left, dialog))
                await app.lift_screen()
                app.notify(f"Your draft is kept, in {_spelled(self._left)}.")
        await workspace.action_open(section)

    def resume(self, workspace: Workspace) -> None:
        """Brings back the forms that were left in the place now on show."""
        if not workspace.is_active:
            return
        if workspace.place == self._left:
            self._left = None
        for entry in [entry for entry in reversed(self._set_aside) if entry[0] == workspace.place]:
            self._set_aside.remove(entry)
            self._app.put_back(entry[1])

    async def go_back(self, workspace: Workspace) -> None:
        if self._left and workspace.is_active and workspace.place == QUEUE:
            await workspace.action_open(self._left)

    async def clear(self) -> None:
        self._left = None
        while self._set_aside:
            await self._set_aside.pop()[1].remove()


def _spelled(place: str) -> str:
    name, _, view = place.partition("/")
    kind = next(kind for kind in SECTIONS if name == kind.NAME)
    return f"{kind.views().get(view, kind.TITLE)} ({_KEYS[name].upper()})"
