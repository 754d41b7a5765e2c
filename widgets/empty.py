"""What a pane says when it has nothing to show: why, and what to do next."""

import re

from textual.content import Content
from textual.widgets import Static

from widgets.text import unbroken, wrapped

_COMMAND = re.compile(r"`[^`]+`")
_WIDEST = 64


class Empty(Static):
    DEFAULT_CSS = """
    Empty {
        height: 1fr;
        padding: 0 2;
        content-align: center middle;
        text-align: center;
    }
    """

    _headline = _advice = ""

    def say(self, headline: str, advice: str) -> None:
        """Sets the text. A command between backticks is picked out, and kept on one line."""
        self._headline, self._advice = headline, advice
        self.refresh()

    def render(self) -> Content:
        advice = _COMMAND.sub(lambda command: unbroken(command[0]), self._advice)
        parts = "\n".join(wrapped(advice, min(self.size.width, _WIDEST))).split("`")
        styled = ((part, "bold $primary" if place % 2 else "$muted") for place, part in enumerate(parts))
        return Content.assemble((self._headline, "bold"), "\n\n", *styled)
