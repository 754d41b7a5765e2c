"""The only way from stored or claimed text to the screen: never parsed as markup, controls made visible."""

import json
import textwrap
from pathlib import Path

from textual.content import Content

from vault import limits
from vault.model.display import printable
from vault.model.graph import DEFAULT_CONTEXT

# Long enough for a whole reason, title or name.
_LONGEST_LINE = limits.NAME_BYTES
_HARD_SPACE = "\N{NO-BREAK SPACE}"


def block(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style)


def line(text: str, style: str = "") -> Content:
    """Untrusted text on one line, so that it can't pass for the fields around it."""
    cut = text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"
    return Content.styled(printable(cut, one_line=True), style)


def dotted(*parts: Content | None) -> Content:
    return Content.styled(" · ", "$muted").join(part for part in parts if part)


def as_text(value: object) -> str:
    """A value of someone's metadata: a string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def place_name(place: str) -> str:
    """A store's name for people. A project's usual store goes by the project's name."""
    return place.removesuffix(f"/{DEFAULT_CONTEXT}")


def from_home(path: Path) -> str:
    """With `~` for the home folder."""
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def unbroken(words: str) -> str:
    """The words, joined so that `wrapped` keeps them on one line."""
    return words.replace(" ", _HARD_SPACE)


def wrapped(words: str, width: int) -> list[str]:
    """Wraps the app's own words, whose characters are one cell wide."""
    lines = textwrap.wrap(words, max(width, 1), break_on_hyphens=False)
    return [each.replace(_HARD_SPACE, " ") for each in lines]
