"""Every memory's countdown, soonest first, and the ways to change it."""

from collections.abc import Sequence
from typing import get_args

from textual.content import Content

from app.tui.actions import Action
from app.tui.list_view import Done
from app.tui.sections.retention.retained import LEVEL, SET_ASIDE, RetainedList, amount, ids_of
from app.tui.session import Session
from vault.errors import Conflict
from vault.model.views import Retained, RetentionState
from vault.operations.retention import (
    EXTEND,
    LIST_RETENTION,
    PIN,
    UNPIN,
    ExtendRequest,
    RetentionRequest,
    SomeMemories,
)
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import Column
from widgets.retention.memories import countdown_columns, first_end, state_counts

_TABS_WIDTH = 45


class Countdowns(RetainedList):
    NAME = "countdowns"
    TITLE = "Countdowns"
    SEARCH = "Search the countdowns, by whole words"
    ABOUT = (
        "What will happen to each memory, soonest first. All bars are on one logarithmic scale, which is "
        "full at a year. Looking restarts no countdown."
    )
    ACTIONS = (
        Action("Retention", "extend", "e", "Extend", "Put off their end"),
        Action("Retention", "pin", "p", "Pin", "Stop their countdowns; if all are pinned, start them again"),
        Action("Retention", "forget", "d", "Forget", "Forget them; u brings them back", in_footer=False),
        *RetainedList.ACTIONS,
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._counts: dict[RetentionState, int] = {}
        self._loaded_at = session.clock()
        self.table.border_title = "Soonest first"

    def columns(self) -> Sequence[Column[Retained]]:
        return countdown_columns(self.session.clock)

    def nothing(self) -> tuple[str, str]:
        advice = "Each memory gets one when it is stored. Connect an agent, or run `lockleaf import FILE`."
        return "No countdowns yet", advice

    @property
    def state(self) -> Content:
        return super().state or state_counts(self._counts, self.app.size.width - _TABS_WIDTH)

    async def filter_fields(self) -> Sequence[FormField]:
        states = {"": "any"} | {state: state for state in get_args(RetentionState)}
        return [FormField("state", "State", choices=states), LEVEL]

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[Retained], str | None]:
        self._loaded_at = self.session.clock()
        request = RetentionRequest.parse(self.narrowing(limit, cursor) | {"by_first_end": True})
        page = await self.session.call(LIST_RETENTION, request)
        self._counts = page.counts
        return page.memories, page.next_cursor

    def tick(self) -> None:
        self.table.refresh()
        # The keeper sends no event at the very moment that a countdown ends.
        now = self.session.clock()
        if any(end and self._loaded_at < end <= now for end in map(first_end, self.table.in_view)):
            self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("extend", "pin", "forget"):
            return any(memory.state not in SET_ASIDE for memory in self.chosen)
        return super().check_action(action, parameters)

    def action_extend(self) -> None:
        memories = self.chosen

        async def submit(values: Values) -> None:
            given = {name: value for name, value in values.items() if value}
            await self.session.call(EXTEND, ExtendRequest.parse({"ids": _counting(memories), **given}))
            self.table.marked.clear()
            self.did(Done(f"Extended {amount(memories)}."))

        entries = [
            FormField("by", "By", placeholder="30d, 12h, 2w"),
            FormField("until", "Or until", placeholder="2030-01-31"),
        ]
        note = "With both left empty, each gets one more period of its level."
        self.app.push_screen(
            FormDialog(f"Extend {amount(memories)}", entries, "Extend", submit=submit, note=note)
        )

    def action_pin(self) -> None:
        self.act(self._toggle_pins)

    def action_forget(self) -> None:
        self.act(lambda memories: self.forget(_counting(memories)))

    async def _toggle_pins(self, memories: list[Retained]) -> Done:
        _counting(memories)
        loose = [memory for memory in memories if not memory.pinned]
        changed = loose or memories

        async def set_pins(is_pinned: bool) -> Done:
            await self.session.call(PIN if is_pinned else UNPIN, SomeMemories.parse({"ids": ids_of(changed)}))
            if is_pinned:
                return Done(f"Pinned {amount(changed)}.")
            return Done(f"Unpinned {amount(changed)}: a whole period starts now.")

        said = (await set_pins(bool(loose))).said
        if any(memory.ttl_at for memory in loose):
            return Done(f"{said} That ends a ttl for good.")
        return Done(said, lambda: set_pins(not loose))


def _counting(memories: Sequence[Retained]) -> list[str]:
    if any(memory.state in SET_ASIDE for memory in memories):
        raise Conflict("some of these are archived or forgotten; restore them first, with r")
    return ids_of(memories)
