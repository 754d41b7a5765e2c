"""A field for a path, which completes as one types. Tab or the right arrow takes what it offers."""

import asyncio
import os
from typing import ClassVar

from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.suggester import Suggester
from textual.widgets import Input


def completion(typed: str) -> str | None:
    """The first path that begins so. None once a name is whole, so that tab can leave the field."""
    folder, start = os.path.split(os.path.expanduser(typed))  # noqa: PTH111 (never raises)
    if not start or "\0" in typed:
        return None
    try:
        with os.scandir(folder or ".") as entries:
            found = [each for each in entries if each.name.startswith(start) and each.name.isprintable()]
        first = min(found, key=lambda each: each.name, default=None)
        if first is None or first.name == start:
            return None
        return typed + first.name.removeprefix(start) + (os.sep if first.is_dir() else "")
    except OSError:
        return None


class _Paths(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(completion, value)


class PathInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", show=False)]

    def on_mount(self) -> None:
        self.suggester = _Paths(use_cache=False, case_sensitive=True)

    def action_complete(self) -> None:
        whole = completion(self.value) if self.cursor_at_end else None
        if whole is None:
            raise SkipAction
        self.value = whole
        self.action_end()
