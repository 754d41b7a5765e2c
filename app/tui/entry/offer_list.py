"""The first run's offers as a list to tick, under a heading for each step."""

from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from app.tui.entry.offers import Offer, State, Step
from widgets import text

_STEPS: dict[Step, tuple[str, str]] = {
    "connect": ("Connect your agents", "No client was found. Later: `lockleaf connect`."),
    "import": ("Import their rules and memories", "No CLAUDE.md, AGENTS.md or the like was found."),
    "capture": ("Capture their sessions", "No transcripts were found. Later: `lockleaf capture on`."),
}
_MARKS: dict[State, tuple[str, str]] = {
    "ticked": ("[x]", "$primary"),
    "unticked": ("[ ]", "$muted"),
    "running": (" … ", "$warning"),
    "done": (" ✓ ", "$success"),
    "failed": (" ✗ ", "$error"),
}
_NAME_WIDTH = 28
_INDENT = " " * 5


class OfferList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [("space", "select"), ("j", "cursor_down"), ("k", "cursor_up")]

    def __init__(self) -> None:
        super().__init__(compact=True)
        self.offers: list[Offer] = []

    @property
    def current(self) -> Offer | None:
        option = self.highlighted_option
        return self.offers[int(option.id)] if option and option.id else None

    def show(self, current: Offer | None = None) -> None:
        """Draws the offers as they now stand, with the cursor on this one or else the first."""
        options: list[Option] = []
        for step, (heading, if_none) in _STEPS.items():
            rows = [
                Option(self._row(offer), str(number))
                for number, offer in enumerate(self.offers)
                if offer.step == step
            ]
            options.append(Option(Content.styled(heading, "bold $primary"), disabled=True))
            options += rows or [Option(Content.styled(f" {if_none}", "$muted"), disabled=True)]
        top = self.scroll_y
        self.set_options(options)
        self.scroll_y = top
        if self.offers:
            number = next((n for n, offer in enumerate(self.offers) if offer is current), 0)
            self.highlighted = self.get_option_index(str(number))

    def on_option_list_option_highlighted(self) -> None:
        # The cursor can't rest on the first heading, which would stay out of view.
        if self.highlighted == 1:
            self.scroll_home(animate=False)

    def on_resize(self) -> None:
        if self.offers:
            self.show(self.current)

    def _row(self, offer: Offer) -> Content:
        name = text.line(offer.name)
        gap = " " * max(_NAME_WIDTH - name.cell_length, 2)
        row = Content.assemble(" ", _MARKS[offer.state], " ", name, gap, text.line(offer.extent, "$muted"))
        outcome = text.block(offer.outcome, "$error" if offer.state == "failed" else "$muted")
        lines = outcome.wrap(max(self.size.width - len(_INDENT) - 2, 20)) if offer.outcome else []
        return Content("\n").join([row, *(Content(_INDENT) + line.rstrip() for line in lines)])
