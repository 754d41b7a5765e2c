"""What a pane says when it has nothing to show: why, and what to do next."""

from textual.content import Content
from textual.widgets import Static


class Empty(Static):
    DEFAULT_CSS = """
    Empty {
        height: 1fr;
        padding: 0 2;
        content-align: center middle;
        text-align: center;
    }
    """

    def say(self, headline: str, advice: str) -> None:
        self.update(Content.assemble((headline, "bold"), "\n\n", (advice, "$muted")))
