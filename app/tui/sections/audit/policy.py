"""The policy, read and edited in memory. Nothing is applied until the person has seen what changes."""

import re
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.drafts import PolicyDraft, drafts_of
from app.tui.session import Session
from app.tui.views import View
from vault.errors import Invalid, Limit
from vault.model.display import counted
from vault.model.events import EventType
from vault.operations.base import Nothing
from vault.operations.policy import PREVIEW_POLICY, SET_POLICY, SHOW_POLICY, SetPolicyRequest
from widgets.audit.dialogs import ApplyPolicyDialog
from widgets.audit.yaml_editor import YamlEditor
from widgets.discard_dialog import DiscardDialog
from widgets.text import block

_PLACE = re.compile(r"^policy, line (\d+)", re.MULTILINE)


class PolicyView(View):
    DEFAULT_CSS = "PolicyView .problem { height: auto; max-height: 6; padding: 0 2; color: $error; }"
    NAME = "policy"
    TITLE = "Policy"
    ABOUT = (
        "The whole policy. Your edits are kept, and change nothing until you have reviewed and applied them."
    )
    ACTIONS = (
        Action("Audit", "edit", "i,enter", "Edit", "Edit the policy", priority=True),
        Action("Audit", "apply", "ctrl+s", "Apply", "See what your edits change, then apply them"),
        Action("Audit", "stop", "escape", "Stop editing", "Leave the editor; your edits are kept"),
        Action("Audit", "discard", "u", "Discard edits", "Go back to the policy in force"),
    )
    RELOAD_ON = frozenset({EventType.POLICY_CHANGED})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._editor = YamlEditor()
        self._problem = Static(classes="problem")
        self._problem.display = False
        self._in_force = ""
        self._is_applying = False
        self._reading = Job(self, self._read)
        self._reviewing = Job(self, self._review)

    def compose(self) -> ComposeResult:
        yield self._editor
        yield self._problem

    def on_mount(self) -> None:
        self._editor.load_text(self._draft.text)
        self._set_editing(False)

    @property
    def main(self) -> Widget:
        return self._editor

    @property
    def state(self) -> Content:
        if self._is_applying:
            return Content("… applying")
        if self._draft.is_edited:
            return Content.styled("● edited, not applied", "bold $pending")
        return Content.styled("✓ in force", "$verified")

    @property
    def _draft(self) -> PolicyDraft:
        return drafts_of(self.app).policy

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_editing, is_edited = not self._editor.read_only, self._draft.is_edited
        offered = {
            "edit": not is_editing and bool(self._in_force),
            "stop": is_editing,
            "apply": is_editing or is_edited,
            "discard": is_edited and not is_editing,
        }
        return offered.get(action, False) and not self._is_applying

    def reload(self) -> None:
        self._reading.start()

    def on_view_changed(self) -> None:
        self.refresh_bindings()

    def on_text_area_changed(self) -> None:
        self._draft.text = self._editor.text
        self._editor.mark([])
        self.post_message(self.Changed())

    def action_edit(self) -> None:
        self._set_editing(True)

    def action_stop(self) -> None:
        self._set_editing(False)

    def action_apply(self) -> None:
        self._reviewing.start()

    def action_discard(self) -> None:
        dialog = DiscardDialog("Discard your edits?", "Discard")
        self.app.push_screen(dialog, lambda yes: self._start_from(self._in_force) if yes else None)

    def _set_editing(self, is_editing: bool) -> None:
        self._editor.read_only = not is_editing
        self._editor.border_title = "Policy · editing" if is_editing else "Policy"
        self.post_message(self.Changed())

    def _start_from(self, text: str) -> None:
        self._draft.base = self._draft.text = text
        self._problem.display = False
        if text != self._editor.text:
            place = self._editor.cursor_location
            self._editor.load_text(text)
            self._editor.move_cursor(place, center=True)
        self.post_message(self.Changed())

    async def _read(self) -> None:
        self._in_force = (await self.session.call(SHOW_POLICY, Nothing())).yaml
        if self._editor.text == self._draft.base:
            self._start_from(self._in_force)
        self.post_message(self.Changed())

    async def _review(self) -> None:
        try:
            request = SetPolicyRequest.parse({"text": self._editor.text, "edited": True})
            changes = (await self.session.call(PREVIEW_POLICY, request)).changes
        except (Invalid, Limit) as error:
            self._problem.update(block(_PLACE.sub(r"✗ Line \1", error.message)))
            self._problem.display = True
            self._editor.mark([int(number) for number in _PLACE.findall(error.message)])
            self._set_editing(True)
            return
        self._problem.display = False
        if not changes:
            self.notify("This is the policy that is in force: there is nothing to apply.")
        elif self.screen.is_active:
            dialog = ApplyPolicyDialog(changes, is_outdated=self._draft.base != self._in_force)
            self.app.push_screen(
                dialog, lambda yes: Job(self, partial(self._apply, request)).start() if yes else None
            )

    async def _apply(self, request: SetPolicyRequest) -> None:
        self._is_applying = True
        self._set_editing(False)
        try:
            reply = await self.session.run(self.session.reviewer.call_aside, SET_POLICY, request)
            self._draft.base = request.text
            await self._read()
        finally:
            self._is_applying = False
            self.post_message(self.Changed())
        self.notify(f"The policy is in force: {counted(len(reply.changed), 'key')} changed.")
