"""The frame that the steps into the vault share: a name, one card, and a line for what went wrong."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Center, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

ResultT = TypeVar("ResultT")


class EntryScreen(Screen[ResultT]):
    DEFAULT_CSS = """
    EntryScreen {
        align: center middle;
        #brand { text-align: center; margin-bottom: 1; }
        .dialog Input { margin-top: 1; }
        #message { margin-top: 1; }
    }
    """
    HEADING: ClassVar[str]
    KEYS: ClassVar[str] = "enter continues · ctrl+q quits"

    def compose_card(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        brand = Content.assemble(("◆ Lockleaf", "bold $primary"), ("  your agents' memory, locked", "$muted"))
        yield Static(brand, id="brand")
        with Center(), Vertical(classes="dialog") as card:
            card.border_title = self.HEADING
            card.border_subtitle = self.KEYS
            yield from self.compose_card()

    def say(self, message: str, role: str = "$muted") -> None:
        self.query_one("#message", Static).update(Content.styled(message, role))
