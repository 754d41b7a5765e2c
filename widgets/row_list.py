"""Textual's `OptionList` with rows by id. The cursor stays on its row, however the others change."""

from collections.abc import Mapping

from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

_ROWS_AHEAD = 10


class RowList(OptionList):
    DEFAULT_CSS = """
    RowList {
        height: 1fr;
        max-height: 100%;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        & > .option-list--separator { color: $surface; }
    }
    """

    class NearEnd(Message):
        """The last rows are coming into view: time for the next page."""

    def __init__(self, *, ruled: bool = True, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._rule = (None,) if ruled else ()

    @property
    def current_id(self) -> str | None:
        option = self.highlighted_option
        return option.id if option else None

    def show(self, rows: Mapping[str, Content], *, from_top: bool = False) -> None:
        ids, shown = list(rows), [option.id for option in self.options]
        if shown and ids[: len(shown)] == shown and not from_top:
            for option in self.options:
                if option.id and option.prompt != rows[option.id]:
                    self.replace_option_prompt(option.id, rows[option.id])
            if added := ids[len(shown) :]:
                self.extend({key: rows[key] for key in added})
            return
        if not (ids or shown):
            return
        current, place = self.current_id, self.highlighted or 0
        self.clear_options()
        self.extend(rows)
        if ids:
            kept = ids.index(current) if current and current in rows else min(place, len(ids) - 1)
            self.highlighted = 0 if from_top else kept

    def extend(self, rows: Mapping[str, Content]) -> None:
        self.add_options([item for key, row in rows.items() for item in (Option(row, id=key), *self._rule)])

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value >= self.max_scroll_y - _ROWS_AHEAD:
            self.post_message(self.NearEnd())
