"""What covers a window that is too small to show its screen whole."""

from textual.content import Content
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Static

SMALLEST = Size(80, 24)


def fits(size: Size) -> bool:
    return size.width >= SMALLEST.width and size.height >= SMALLEST.height


class TooSmall(Static):
    DEFAULT_CSS = """
    TooSmall {
        layer: _loading;
        dock: top;
        width: 100vw;
        height: 100vh;
        background: $background;
        content-align: center middle;
        text-align: center;
    }
    """

    @classmethod
    def cover(cls, screen: Screen[object], size: Size) -> None:
        """Covers the screen or uncovers it, whichever this size calls for."""
        cover = next(iter(screen.query_children(cls)), None)
        if cover is None:
            if fits(size):
                return
            screen.mount(cover := cls())
        cover.display = not fits(size)
        need = f"It is {size.width}x{size.height}, and Lockleaf needs {SMALLEST.width}x{SMALLEST.height}."
        cover.update(
            Content.assemble(
                ("This window is too small\n", "bold $warning"),
                f"{need}\n",
                ("Make it larger, or quit with ctrl+q.", "$muted"),
            )
        )
