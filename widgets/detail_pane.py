"""A pane of text that is wrapped only as far as it is read. Showing other text needs no layout pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

Part = Content | Callable[[int], Iterable[Content]]
"""Text to wrap, or what gives its own lines for a width. An empty `Content` is a blank line."""

_WHEEL_LINES = 3
_ALL = 1_000_000


def lines_of(parts: Iterable[Part], width: int) -> Iterator[Content]:
    width = max(width, 2)
    for part in parts:
        if not isinstance(part, Content):
            yield from part(width)
            continue
        for each in part.split(allow_blank=True):
            yield from [each] if each.cell_length <= width and "\t" not in each.plain else each.wrap(width)


def hanging(
    first: Content, parts: Iterable[Part], width: int, rest: Content | None = None
) -> Iterator[Content]:
    """The parts to the right of `first`, such as a bullet or a label, and of `rest` on later lines."""
    rest = rest or Content(" " * first.cell_length)
    for number, each in enumerate(lines_of(parts, width - first.cell_length)):
        yield (rest if number else first) + each


def rule(width: int) -> list[Content]:
    return [Content.styled("─" * width, "$outline")]


class DetailPane(Widget, can_focus=True):
    DEFAULT_CSS = "DetailPane { height: 1fr; text-wrap: nowrap; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)", show=False),
        Binding("up,k", "step(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("home,g", f"step(-{_ALL})", show=False),
        Binding("end,G", f"step({_ALL})", show=False),
    ]

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self._parts: Sequence[Part] = ()
        self.subject = ""
        self._lines: list[Content] = []
        self._unread: Iterator[Content] = iter(())
        self._in_view: list[Content] = []
        self._top = self._width = 0

    def show(self, parts: Sequence[Part], subject: str = "") -> None:
        """Shows the parts, from the top if the subject is a new one."""
        top = self._top if subject == self.subject else 0
        self._parts, self.subject = parts, subject
        self._width = self.size.width
        self._lines, self._unread = [], lines_of(parts if self._width else (), self._width)
        self._go_to(top)

    def on_resize(self) -> None:
        self.show(self._parts, self.subject)

    def on_show(self) -> None:
        """What it was given while hidden had no width, and coming back at the old size is no resize."""
        self.on_resize()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_step(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_step(-_WHEEL_LINES)

    def action_step(self, lines: int) -> None:
        self._go_to(self._top + lines)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(1, self.size.height - 1))

    def render_line(self, y: int) -> Strip:
        text, style = self._in_view[y] if y < len(self._in_view) else Content(), self.visual_style
        if (selection := self.text_selection) and (span := selection.get_span(y)):
            selected = self.screen.get_visual_style("screen--selection", partial=True)
            text = text.stylize(selected, span[0], None if span[1] == -1 else span[1])
        strip = Strip(text.render_segments(style) if text else []).apply_offsets(0, y)
        return strip.adjust_cell_length(self._width, style.rich_style)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(each.plain for each in self._in_view)), "\n"

    def _go_to(self, top: int) -> None:
        height = self.size.height
        self._lines += islice(self._unread, max(0, max(0, top) + height + 1 - len(self._lines)))
        self._top = max(0, min(top, len(self._lines) - height))
        beyond = ("↑" if self._top else "") + ("↓" if len(self._lines) > self._top + height else "")
        subtitle = f"{beyond} more" if beyond else ""
        if subtitle != (self.border_subtitle or ""):
            self.border_subtitle = subtitle
        before, self._in_view = self._in_view, self._lines[self._top : self._top + height]
        changed = [
            Region(0, y, self._width, 1)
            for y, (old, new) in enumerate(zip_longest(before, self._in_view, fillvalue=Content()))
            if not old.is_same(new)
        ]
        if changed:
            self.refresh(*changed)
