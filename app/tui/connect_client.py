"""Connecting a client from the app: choose, see the change, agree to it."""

import json
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from app.connect.clients import client_called
from app.connect.connection import ClientStatus, client_statuses
from app.tui.background import in_thread
from app.tui.command_line import CommandLine
from vault.errors import Invalid, VaultError
from vault.model.display import printable
from widgets.choice_dialog import ChoiceDialog
from widgets.form_dialog import FormDialog, FormField, Values

_TOOLS = {
    "": "As they are; Lockleaf's own at first",
    "--tools=memory": "Lockleaf's own",
    "--tools=memory,server-memory": "Lockleaf's and server-memory's",
    "--tools=memory,aim": "Lockleaf's and mcp-knowledge-graph's",
    "--remove": "None: disconnect it",
}
_HOOK = {
    "": "As it is; no hook at first",
    "--hook": "At the start and at prompts",
    "--no-hook": "No hook",
}
_ROLES = {"+": "$success", "-": "$error"}


def _state_of(status: ClientStatus) -> str:
    return f"{status.title} ({status.state})"


class _ChangeDialog(ChoiceDialog[bool]):
    DEFAULT_CSS = "_ChangeDialog VerticalScroll { height: auto; max-height: 14; }"

    def __init__(self, diff: str) -> None:
        super().__init__("Make this change, with a backup?", "No", {"Change it": True})
        self._lines = printable(diff).splitlines()

    def compose_body(self) -> ComposeResult:
        lines = [Content.styled(line, _ROLES.get(line[:1], "$muted")) for line in self._lines]
        with VerticalScroll():
            yield Static(Content("\n").join(lines))

    def key_down(self) -> None:
        self.query_one(VerticalScroll).scroll_page_down(animate=False)

    def key_up(self) -> None:
        self.query_one(VerticalScroll).scroll_page_up(animate=False)


async def connect_client(app: App[Any], commands: CommandLine) -> None:
    """Leads through the dialogs, from a worker."""
    known = sorted(await in_thread(client_statuses), key=lambda each: (not each.found, each.connected))
    arguments: list[str] = []
    diffs: list[str] = []

    async def preview(values: Values) -> None:
        hook = "" if values["tools"] == "--remove" else values["hook"]
        client = client_called(values["client"])
        if client and hook == "--hook" and not client.hook:
            raise Invalid(f"{client.title} has no hooks; its agents call `briefing` themselves")
        arguments[:] = filter(None, ["connect", values["client"], values["tools"], hook])
        try:
            planned = json.loads(await in_thread(commands.run, *arguments, "--dry-run", "--json"))
        except VaultError as error:
            # The first line is the same failure as JSON.
            raise Invalid(error.message.splitlines()[-1]) from None
        diffs[:] = [change["diff"] for change in planned["changes"]]
        if not diffs:
            raise Invalid(planned["summary"])

    entries = [
        FormField("client", "Client", choices={each.client: _state_of(each) for each in known}),
        FormField("tools", "Tools", choices=_TOOLS),
        FormField("hook", "Recall", choices=_HOOK),
    ]
    note = "Adds Lockleaf to the client's settings. You see the change first."
    form = FormDialog("Connect a client", entries, "Preview", submit=preview, note=note)
    if await app.push_screen_wait(form) is None:
        return
    is_agreed = await app.push_screen_wait(_ChangeDialog("\n".join(diffs)))
    if not is_agreed:
        return
    try:
        done = json.loads(await in_thread(commands.run, *arguments, "--json"))
    except VaultError as error:
        app.notify(printable(error.message.splitlines()[-1]), severity="error", timeout=30, markup=False)
        return
    app.notify(printable("\n".join([done["summary"], *done["notes"]])), timeout=15, markup=False)
