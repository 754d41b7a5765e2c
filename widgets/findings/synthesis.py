"""The synthesis as Markdown. Its labels come escaped, and nothing here can become a link or HTML."""

from itertools import groupby

from markdown_it import MarkdownIt
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Markdown

# Each item is several widgets, so thousands would stall the screen.
_MOST_ITEMS = 20


class SynthesisPane(VerticalScroll):
    DEFAULT_CSS = """
    SynthesisPane {
        Markdown { padding: 0 1; background: transparent; }
        MarkdownH1 { margin: 0; content-align: left middle; }
        MarkdownH2 { margin: 0; text-style: bold; }
    }
    """

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._markdown = Markdown(parser_factory=_parser, open_links=False)

    def compose(self) -> ComposeResult:
        yield self._markdown

    async def show(self, document: str) -> None:
        if document != self._markdown.source:
            await self._markdown.update(document)


def shortened(document: str) -> str:
    lines: list[str] = []
    for is_list, run in groupby(document.split("\n"), lambda line: line.startswith("- ")):
        items = list(run)
        if is_list and len(items) > _MOST_ITEMS:
            more = f"- *and {len(items) - _MOST_ITEMS:,} more; export as Markdown for all of them*"
            items = [*items[:_MOST_ITEMS], more]
        lines += items
    return "\n".join(lines)


def _parser() -> MarkdownIt:
    return MarkdownIt("zero").enable(["heading", "list", "table", "emphasis", "escape"])
