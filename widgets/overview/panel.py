"""A framed summary that leads to a section. It is drawn for the room that it has, and never scrolls."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

Drawing = Callable[[int, int], Sequence[Content]]
"""Lines, for a width and a height."""


class Panel(Widget, can_focus=True):
    DEFAULT_CSS = "Panel { height: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Open")]
    ALLOW_SELECT = False

    class Chosen(Message):
        def __init__(self, section: str) -> None:
            super().__init__()
            self.section = section

    def __init__(self, title: str, leads_to: str, *, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.border_title = title
        self._leads_to = leads_to
        self._drawing: Drawing = lambda width, height: ()

    def show(self, drawing: Drawing, note: str = "") -> None:
        self._drawing = drawing
        self.border_subtitle = Content(note) if note else None
        self.refresh()

    def render(self) -> Content:
        return Content("\n").join(self._drawing(*self.size))

    def on_click(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self._leads_to))


def justified(left: Content, right: Content, width: int) -> Content:
    """One line with both texts. `right` is kept whole, at the right edge."""
    room = max(1, width - right.cell_length - 1)
    return Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", right)


def centred(headline: Content, advice: str, width: int, height: int) -> list[Content]:
    lines = [headline, *(Content.styled(part, "$muted") for part in advice.splitlines())]
    above = [Content()] * max(0, (height - len(lines)) // 2)
    return above + [each.pad_left(max(0, (width - each.cell_length) // 2)) for each in lines]


def fitted(rows: Sequence[Content], height: int) -> list[Content]:
    if len(rows) <= height:
        return list(rows)
    kept = max(1, height - 1)
    return [*rows[:kept], Content.styled(f"  and {len(rows) - kept:,} more", "$muted")]


def meter(share: float, width: int, style: str) -> Content:
    filled = min(width, max(1, round(share * width))) if share > 0 else 0
    return Content.assemble(("━" * filled, style), ("─" * (width - filled), "$outline"))
