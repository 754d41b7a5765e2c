"""The only way from stored or claimed text to the screen: never parsed as markup, controls made visible."""

from textual.content import Content

from vault import limits
from vault.model.display import printable

# Long enough for a whole reason, title or name.
_LONGEST_LINE = limits.NAME_BYTES


def block(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style)


def line(text: str, style: str = "") -> Content:
    """On one line, so that it can't pass for the fields around it."""
    cut = text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"
    return Content.styled(printable(cut, one_line=True), style)


def dotted(*parts: Content | None) -> Content:
    return Content.styled(" · ", "$muted").join(part for part in parts if part)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
