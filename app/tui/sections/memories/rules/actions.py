"""What the Rules view and the Inbox do to rules. Each says what it did, and how to take that back."""

from app.tui.list_view import Done
from app.tui.sections.memories.edit_actions import EditActions
from app.tui.sections.memories.retention_actions import RetentionActions
from vault.model.display import counted, printable
from vault.operations.memory import REMEMBER, SHOW, OneMemory, RememberRequest
from vault.operations.retention import PIN, SomeMemories
from vault.operations.rules import CONFIRM_RULES, ConfirmRequest, ListedRule
from widgets.form_dialog import FormField, Values

_PATHS = "globs with commas between; empty is all files"


class RuleActions(EditActions):
    async def confirm_rules(self, rules: list[ListedRule]) -> Done:
        if not (ids := [rule.id for rule in rules if not rule.confirmed]):
            return Done("That is confirmed already.")
        await self.session.call(CONFIRM_RULES, ConfirmRequest(ids=ids))

        async def undo() -> Done:
            await self.session.call(CONFIRM_RULES, ConfirmRequest(ids=ids, confirmed=False))
            return Done("No longer confirmed.", show=ids[0])

        return Done(f"Confirmed {counted(len(ids), 'rule')}.", undo)

    async def add_rule(self, space_id: str | None) -> None:
        fields = [
            FormField("text", "Rule", placeholder="What agents must always do", lines=4, required=True),
            FormField("paths", "Paths", placeholder=_PATHS),
            await self._store_field(space_id),
        ]

        async def submit(values: Values) -> None:
            note = {"text": values["text"].strip(), "paths": values["paths"], "always": True}
            await self._remember(note | self._place(values["store"]), "Stored and confirmed")

        self.form("Add a rule", fields, "Add", submit)

    async def reword(self, memory_id: str, paths: list[str] | None, *, follow: bool) -> None:
        """Corrects a memory's text and, given a rule's `paths`, those too. The cursor may `follow` it."""
        memory = await self.session.call(SHOW, OneMemory(id=memory_id))
        text = FormField("text", "Text", printable(memory.text), lines=5, required=True)
        fields = [] if memory.sealed else [text]
        if paths is not None:
            fields.append(FormField("paths", "Paths", printable(", ".join(paths)), _PATHS))
        if not fields:
            self.view.notify("That is sealed. Press enter, and correct it in Memories.")
            return

        async def undo() -> Done:
            done = await RetentionActions(self.view).reinstate(memory_id)
            return done if follow else Done(done.said)

        async def submit(values: Values) -> None:
            changed = {each.name: values[each.name] for each in fields if values[each.name] != each.value}
            if not changed:
                raise ValueError("Nothing has changed.")
            note = await self._carried_over(memory) | changed
            reply = await self.session.call(REMEMBER, RememberRequest.parse(note))
            assert reply.id is not None
            if memory.pinned:
                await self.session.call(PIN, SomeMemories(ids=[reply.id]))
            self.view.did(Done(" ".join(["Corrected.", *reply.warnings]), undo, reply.id if follow else None))

        title = "Correct this memory" if paths is None else "Edit this rule"
        self.form(title, fields, "Save", submit, "The old wording is kept as history.")
