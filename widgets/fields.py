"""Labelled values in two columns. A value wraps within its own column."""

from collections.abc import Callable, Iterator, Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from widgets.detail_pane import hanging

Field = tuple[str, Content]


def labelled(fields: Sequence[Field]) -> Callable[[int], Iterator[Content]]:
    """The fields that have a value, for a `DetailPane`."""

    def lines(width: int) -> Iterator[Content]:
        for label, value in fields:
            if value:
                yield from hanging(Content.styled(f"{label:<9} ", "$muted"), [value], width)

    return lines


class Fields(Widget):
    DEFAULT_CSS = """
    Fields {
        layout: grid;
        grid-size: 2;
        grid-columns: 10 1fr;
        grid-rows: auto;
        height: auto;
    }
    """

    def __init__(self, fields: Sequence[Field] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._fields = fields

    def compose(self) -> ComposeResult:
        for label, value in self._fields:
            yield Static(Content(label), classes="muted")
            yield Static(value)

    def show(self, fields: Sequence[Field]) -> None:
        if fields != self._fields:
            self._fields = fields
            self.refresh(recompose=True)
