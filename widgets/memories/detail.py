"""One memory in full. A secret's text is held only while it is on screen."""

import re
from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from vault.model.approvals import SecretContent
from vault.model.views import MemoryDetail
from widgets.empty import Empty
from widgets.fields import Fields
from widgets.memories.facts import Match, facts
from widgets.text import block, line


class MemoryPane(VerticalScroll):
    DEFAULT_CSS = """
    MemoryPane {
        #body { height: auto; padding: 0; }
        #seal { margin-top: 1; padding-left: 1; border-left: outer $secret; color: $secret; }
        Fields { border-top: solid $panel; }
    }
    """
    BORDER_TITLE = "Memory"

    memory: MemoryDetail | None = None

    def compose(self) -> ComposeResult:
        yield Empty()
        with Vertical(id="body"):
            yield Static(id="text")
            yield Static(id="seal")
            yield Fields()

    def show_nothing(self, headline: str, advice: str) -> None:
        self._hold(None)
        self.query_one("#text", Static).update("")
        self.query_one(Fields).show([])
        self.query_one(Empty).say(headline, advice)

    def show(
        self,
        memory: MemoryDetail,
        now: datetime,
        secret: SecretContent | None,
        hint: str,
        match: Match | None = None,
    ) -> None:
        """Shows a memory. `hint` says how a secret is unmasked, or when it will be masked again."""
        self._hold(memory)
        source = secret or memory
        text = block(source.text)
        if source.title and source.title != source.text:
            text = Content.assemble(line(source.title, "bold"), "\n\n", text)
        for number, step in enumerate(memory.steps, 1):
            text += Content.assemble("\n\n" if number == 1 else "\n", (f"{number}. ", "$muted"), line(step))
        if match and match.words:
            words = "|".join(map(re.escape, match.words))
            text = text.highlight_regex(rf"(?<!\w)(?:{words})(?!\w)", style="bold underline $primary")
        self.query_one("#text", Static).update(text)
        seal = self.query_one("#seal", Static)
        seal.display = memory.sealed
        seal.update(Content(hint))
        self.query_one(Fields).show(facts(memory, source, now, match))

    def _hold(self, memory: MemoryDetail | None) -> None:
        if not (memory and self.memory and memory.id == self.memory.id):
            self.scroll_home(animate=False)
        self.memory = memory
        self.border_subtitle = line(memory.id) if memory else ""
        self.query_one(Empty).display = memory is None
        self.query_one("#body").display = memory is not None
