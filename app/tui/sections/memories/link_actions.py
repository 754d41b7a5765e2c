"""Drawing, following and removing a memory's links."""

from app.tui.list_view import Done
from app.tui.sections.memories.base_actions import MemoryActions
from vault.model.views import MemoryDetail
from vault.operations.recall import RECALL, RecallRequest
from vault.operations.relations import LINK, UNLINK, LinkRequest, Relationship, UnlinkRequest
from widgets.form_dialog import FormField, Values
from widgets.memories.dialogs import MemoryPicker, Rows, search_among
from widgets.memories.rows import link_row, memory_row
from widgets.text import dotted, line

_CANDIDATES = 20
_RELATIONS = {kind.value: kind.replace("_", " ") for kind in Relationship}
_WAYS = {"out": "this memory → the other", "in": "the other → this memory"}


class LinkActions(MemoryActions):
    async def link(self, memory: MemoryDetail) -> None:
        texts: dict[str, str] = {}

        async def find(words: str) -> Rows:
            request = RecallRequest(
                query=words or None, limit=_CANDIDATES, sessions=0, budget_tokens=1_000_000
            )
            others = [
                each for each in (await self.session.call(RECALL, request)).results if each.id != memory.id
            ]
            texts.update({other.id: other.title or other.text for other in others})
            rows = {other.id: memory_row(other) for other in others}
            as_name = dotted(line(words), line("as a name or a path", "$muted"))
            return rows | ({words: as_name} if words else {})

        async def describe(other: str) -> None:
            async def submit(values: Values) -> None:
                ends = (memory.id, other) if values.pop("way") == "out" else (other, memory.id)
                edge = {name: value for name, value in values.items() if value}
                request = LinkRequest.parse(
                    {"source": ends[0], "target": ends[1], "space": memory.space, **edge}
                )
                linked = await self.session.call(LINK, request)

                async def undo() -> Done:
                    ends = {name: getattr(request, name) for name in UnlinkRequest.model_fields}
                    await self.session.call(UNLINK, UnlinkRequest(**ends))
                    return Done("Unlinked.")

                self.view.did(Done("Linked.", undo) if linked.created else Done("They were linked already."))

            entries = [
                FormField("rel_type", "Relation", choices=_RELATIONS),
                FormField("way", "Direction", choices=_WAYS),
                FormField("valid_from", "True from", placeholder="a date, if it matters"),
                FormField("valid_to", "Until", placeholder="a date, if it has ended"),
            ]
            self.form(
                "Link", entries, "Link", submit, line(f"The other: {texts.get(other, other)[:120]}").plain
            )

        self.choose(MemoryPicker("Link to", find, "Search for a memory, or type a name or a path"), describe)

    async def follow(self, memory: MemoryDetail) -> None:
        async def go(number: str) -> None:
            self.view.point_at(memory.links[int(number)].id)
            self.view.reload()

        if memory.links:
            self.choose(MemoryPicker("Go to", search_among(self._rows(memory))), go)
        else:
            self.view.action_zoom()

    async def unlink(self, memory: MemoryDetail) -> None:
        async def ask(number: str) -> None:
            link = memory.links[int(number)]
            source, target = (memory.id, link.id) if link.outgoing else (link.id, memory.id)

            async def work() -> None:
                request = UnlinkRequest(source=source, target=target, rel_type=link.type)
                reply = await self.session.call(UNLINK, request)
                said = "Unlinked." if reply.removed else "No link was removed."
                self.view.did(Done(" ".join([said, *reply.notes])))

            self.confirm("Remove this link?", rows[number].plain, "Both of its ends stay.", "Remove", work)

        if rows := self._rows(memory):
            self.choose(MemoryPicker("Remove a link", search_among(rows)), ask)
        else:
            self.view.notify("It has no links.")

    def _rows(self, memory: MemoryDetail) -> Rows:
        return {str(number): link_row(link, self.session.clock()) for number, link in enumerate(memory.links)}
