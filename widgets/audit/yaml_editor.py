"""YAML, edited in memory. It starts read-only, so that the app's keys work until the person asks to edit."""

import re
from typing import ClassVar

from rich.text import Text
from textual.widgets import TextArea

_KEY = re.compile(r"^[\s-]*([\w.*/-]+):(?=\s|$)")
_COMMENT = re.compile(r"^\s*#.*")


class YamlEditor(TextArea):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"yaml--heading", "yaml--key", "yaml--comment", "yaml--fault"}
    DEFAULT_CSS = """
    YamlEditor {
        height: 1fr;
        scrollbar-size-horizontal: 0;
        & > .yaml--heading { color: $primary; text-style: bold; }
        & > .yaml--key { color: $secondary; }
        & > .yaml--comment { color: $muted; text-style: italic; }
        & > .yaml--fault { color: $error; text-style: bold underline; }
        & .text-area--gutter { color: $muted; }
        & .text-area--cursor-line, & .text-area--cursor-gutter { background: $selection; }
    }
    """

    def __init__(self) -> None:
        self._faulty: frozenset[int] = frozenset()
        super().__init__(read_only=True, show_line_numbers=True, soft_wrap=False, classes="pane")
        self.cursor_blink = False
        self.indent_width = 2

    def mark(self, lines: list[int]) -> None:
        """Marks the lines with those numbers as at fault, and goes to the first."""
        faulty = frozenset(min(number, self.document.line_count) - 1 for number in lines)
        if faulty != self._faulty:
            self._faulty = faulty
            self.notify_style_update()
            self.refresh()
        if faulty:
            text = self.document[min(faulty)]
            self.move_cursor((min(faulty), len(text) - len(text.lstrip())), center=True)

    def get_line(self, line_index: int) -> Text:
        text = super().get_line(line_index)
        if line_index in self._faulty:
            self._paint(text, "yaml--fault", (0, len(text)))
        elif key := _KEY.match(text.plain):
            self._paint(text, "yaml--key" if key.start(1) else "yaml--heading", key.span(1))
        elif comment := _COMMENT.match(text.plain):
            self._paint(text, "yaml--comment", comment.span())
        return text

    def _paint(self, text: Text, component: str, span: tuple[int, int]) -> None:
        text.stylize(self.get_component_rich_style(component, partial=True), *span)
