"""A pane of text that scrolls."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static


class NotePane(VerticalScroll):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._text = Static(Content())
        self._subject = ""

    def compose(self) -> ComposeResult:
        yield self._text

    def show(self, text: Content, subject: str = "") -> None:
        """Shows the text, from its top if the subject is a new one."""
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)
        shown = self._text.content
        if not (isinstance(shown, Content) and shown.is_same(text)):
            self._text.update(text)
