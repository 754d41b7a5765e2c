"""Adding, correcting and reclassifying. Each is a form that stays open until the vault has accepted it."""

from functools import partial
from typing import Any

from app.tui.list_view import Done
from app.tui.sections.memories.base_actions import MemoryActions
from app.tui.sections.memories.filters import LEVELS, TIERS, names_in, store_choices, tags_in
from app.tui.sections.memories.retention_actions import RetentionActions
from vault.errors import Invalid
from vault.model.display import printable
from vault.model.skills import STEPS, steps_in
from vault.model.views import MemoryDetail
from vault.model.vocabulary import NodeType, Tier
from vault.operations.base import Nothing
from vault.operations.memory import REMEMBER, RememberRequest
from vault.operations.policy import ReclassifyRequest
from vault.operations.retention import PIN, SomeMemories
from vault.operations.status import SPACES
from widgets.form_dialog import FormField, Values

_GLOBAL = "global"
_COMMAS = "with commas between"


class EditActions(MemoryActions):
    async def add(self, space_id: str | None) -> None:
        entries = [
            FormField(
                "text", "Text", placeholder="One fact that makes sense on its own", lines=4, required=True
            ),
            FormField("title", "Title", placeholder="a secret needs one; it stays visible"),
            FormField("about", "About", placeholder=f"names, {_COMMAS}"),
            FormField("tags", "Tags", placeholder=_COMMAS),
            await self._store_field(space_id),
            FormField("level", "Level", choices={"": "as detected"} | LEVELS),
            FormField("tier", "Tier", Tier.SEMANTIC.value, choices=TIERS),
            FormField("ttl", "Delete in", placeholder="12h, 7d; empty follows the policy"),
            FormField("steps", "Steps", placeholder="one a line; they make it a skill", lines=2),
        ]

        async def submit(values: Values) -> None:
            note: dict[str, Any] = {**values, **_lists_in(values), "text": values["text"].strip()}
            note |= self._place(note.pop("store"))
            await self._remember(note | ({"tier": Tier.PROCEDURAL} if note["steps"] else {}), "Stored")

        self.form("Add a memory", entries, "Add", submit)

    async def correct(self, memory: MemoryDetail) -> None:
        if memory.type is not NodeType.FACT or memory.superseded_by:
            raise Invalid("only a fact that nothing has replaced can be corrected")
        old = {
            "text": memory.text,
            "title": memory.title or "",
            "about": ", ".join(memory.about),
            "tags": ", ".join(memory.tags),
            "steps": "\n".join(memory.steps),
        }
        shown = {name: printable(value) for name, value in old.items()}
        entries = [
            FormField(
                "text",
                "Text",
                "" if memory.sealed else shown["text"],
                lines=5,
                required=True,
                secret=memory.sealed,
            ),
            FormField("title", "Title", shown["title"], required=memory.sealed),
        ]
        if not memory.sealed:
            entries += [FormField(name, name.title(), shown[name], _COMMAS) for name in ("about", "tags")]
            if memory.tier is Tier.PROCEDURAL:
                entries.append(FormField("steps", "Steps", shown["steps"], "one a line", lines=4))

        async def submit(values: Values) -> None:
            changed = {name: value for name, value in values.items() if value != shown[name]}
            if not changed:
                raise ValueError("Nothing has changed.")
            note = await self._carried_over(memory)
            note.update({**changed, **_lists_in(changed)})
            if "steps" in changed:
                note["metadata"] = {key: value for key, value in note["metadata"].items() if key != STEPS}
            stored = await self._remember(note, "Corrected")
            if memory.pinned:
                await self.session.call(PIN, SomeMemories(ids=[stored]))

        what = "Type the whole new secret; the old one" if memory.sealed else "The old wording"
        self.form("Correct this memory", entries, "Correct", submit, f"{what} is kept as history.")

    async def reclassify(self, memory: MemoryDetail) -> None:
        entries = [
            FormField("level", "Level", memory.level.value, choices=LEVELS),
            FormField("title", "Title", placeholder="for a new secret; it stays visible"),
        ]

        async def change(request: ReclassifyRequest) -> None:
            changed = await self.session.run(self.session.reviewer.reclassify, request)
            self.view.did(Done(f"It is now {changed.level}.", show=changed.id))

        def asked(values: Values) -> ReclassifyRequest:
            return ReclassifyRequest.parse({"id": memory.id, **_given(values)})

        async def submit(values: Values) -> None:
            if asked(values).level.rank >= memory.level.rank:
                await change(asked(values))

        def confirm_lowering(values: Values) -> None:
            request = asked(values)
            if request.level.rank < memory.level.rank:
                effect = "Agents can then read it under that level's rules"
                effect += ", without asking you." if memory.sealed else "."
                self.confirm(
                    f"Lower it to {request.level}?", memory, effect, "Lower", lambda: change(request)
                )

        self.form("Reclassify", entries, "Change", submit, then=confirm_lowering)

    async def _store_field(self, space_id: str | None) -> FormField:
        stores = store_choices((await self.session.call(SPACES, Nothing())).spaces)
        usual = {"": "this folder's project, or else global"}
        stores = usual | ({} if _GLOBAL in stores.values() else {_GLOBAL: _GLOBAL}) | stores
        return FormField("store", "Store", space_id or "", choices=stores)

    @staticmethod
    def _place(store: str) -> dict[str, str]:
        return {"location" if store == _GLOBAL else "space": store}

    async def _carried_over(self, memory: MemoryDetail) -> dict[str, Any]:
        left = memory.ttl_at - self.session.clock() if memory.ttl_at else None
        read = self.session.reviewer.read_secret
        content = await self.session.run(read, memory.id) if memory.sealed else memory
        return {
            **{name: getattr(content, name) for name in ("text", "about", "tags", "metadata")},
            **{name: getattr(memory, name) for name in ("title", "level", "tier", "importance", "session")},
            "ttl": None if left is None else f"{max(1, round(left.total_seconds()))}s",
            "supersedes": memory.id,
        }

    async def _remember(self, note: dict[str, Any], outcome: str) -> str:
        reply = await self.session.call(REMEMBER, RememberRequest.parse(_given(note)))
        assert reply.id is not None
        said = f"{outcome} as {reply.level}." if reply.status == "stored" else "That text was already stored."
        undo, old = None, note.get("supersedes")
        if old not in (None, reply.id):
            undo = partial(RetentionActions(self.view).reinstate, old)
        elif old is None and reply.status == "stored":
            undo = partial(RetentionActions(self.view).hide, [reply.id])
        self.view.did(Done(" ".join([said, *reply.warnings]), undo, reply.id))
        return reply.id


def _lists_in(values: Values) -> dict[str, list[str]]:
    readers = {"about": names_in, "tags": tags_in, "steps": steps_in}
    return {name: read(values[name]) for name, read in readers.items() if name in values}


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "", [])}
