"""The end of the first run: what was found on this machine, and one yes to connect, import and capture it."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Input, ProgressBar, Static

from app.connect.discovery import RuleFiles
from app.tui.background import error_sentence, in_thread
from app.tui.command_line import CommandLine, typed_path
from app.tui.entry.base import EntryScreen
from app.tui.entry.offer_list import OfferList
from app.tui.entry.offers import Offer, Reviewing, find_offers, import_offer
from vault.errors import VaultError
from vault.model.display import printable
from widgets.path_input import PathInput


class NextStepsScreen(EntryScreen[None]):
    DEFAULT_CSS = """
    NextStepsScreen {
        OfferList { height: auto; max-height: 100%; padding: 0; background: transparent; }
        OfferList > .option-list--option-disabled { color: $foreground; }
        #message { height: 3; }
        #other, #other Input { height: 1; margin-top: 0; width: 1fr; }
        #other Static { width: auto; margin-right: 1; }
        ProgressBar, Bar { width: 1fr; }
        ProgressBar { display: none; }
    }
    """
    HEADING = "Set up your agents"
    KEYS = "space ticks · ctrl+o sets up · tab next · esc leaves"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "leave"), ("ctrl+o", "set_up")]
    _ROWS_AROUND_THE_LIST = 11

    def __init__(self, command_line: CommandLine, reviewing: Reviewing) -> None:
        super().__init__()
        self._command_line, self._reviewing = command_line, reviewing
        self._list = OfferList()
        self._field = PathInput(placeholder="a path, such as ~/memory.jsonl", compact=True)
        self._yes = Button("Set up what is ticked", id="yes", compact=True, disabled=True)
        self._leave = Button("Not now", id="leave", compact=True)
        self._is_working = False
        self._described: Offer | None = None

    def compose_card(self) -> ComposeResult:
        yield self._list
        yield Static("Looking for clients, rule files and transcripts…", id="message", classes="muted")
        with Horizontal(id="other"):
            yield Static("Import another file:", classes="muted")
            yield self._field
        with Horizontal(classes="buttons"):
            yield ProgressBar(show_eta=False)
            yield self._yes
            yield self._leave

    def on_mount(self) -> None:
        card = self.query_one(".dialog").styles
        card.width, card.padding = 80, (0, 1)
        self.run_worker(self._look())

    def on_resize(self) -> None:
        self._list.styles.max_height = max(self.size.height - self._ROWS_AROUND_THE_LIST, 3)

    async def _look(self) -> None:
        try:
            self._list.offers[:0] = await in_thread(find_offers, self._command_line, self._reviewing)
        except VaultError as error:
            self.say(error_sentence(error), "$error")
            return
        self.say("Nothing was found. Later, the palette has this screen: ctrl+p.")
        self._show()

    def _ticked(self) -> list[Offer]:
        return [offer for offer in self._list.offers if offer.state == "ticked"]

    def _show(self, current: Offer | None = None) -> None:
        self._list.show(current)
        if self._is_working:
            self._described = current
        self._yes.disabled = self._is_working or not self._ticked()

    def on_option_list_option_highlighted(self) -> None:
        # Only a move of the person's own takes the place of the progress or the result.
        if (offer := self._list.current) and offer is not self._described and not self._is_working:
            self._described = offer
            self.say(printable(offer.about))

    def on_option_list_option_selected(self) -> None:
        offer = self._list.current
        if offer and offer.carry_out and offer.state != "done" and not self._is_working:
            offer.state = "unticked" if offer.state == "ticked" else "ticked"
            self._show(offer)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip() and not self._is_working:
            self._add_typed()

    def _add_typed(self) -> bool:
        try:
            path = typed_path(self._field.value.strip())
        except VaultError as error:
            self.say(printable(error.message), "$error")
            return False
        offer = import_offer(self._command_line, RuleFiles(path, [path], self._command_line.project))
        self._list.offers.append(offer)
        self._field.clear()
        self._show(offer)
        return True

    @on(Button.Pressed, "#yes")
    def action_set_up(self) -> None:
        if self._is_working or (self._field.value.strip() and not self._add_typed()):
            return
        if chosen := self._ticked():
            self._is_working = True
            self.run_worker(self._set_up(chosen))

    async def _set_up(self, chosen: list[Offer]) -> None:
        bar = self.query_one(ProgressBar)
        bar.display = True
        for number, offer in enumerate(chosen):
            assert offer.carry_out
            bar.update(total=len(chosen), progress=number)
            offer.state, offer.outcome = "running", ""
            self._show(offer)
            self.say(printable(f"{number + 1} of {len(chosen)}: {offer.step} {offer.name}…"))
            try:
                offer.state, offer.outcome = "done", await in_thread(offer.carry_out)
            except VaultError as error:
                offer.state, offer.outcome = "failed", error.message
        failed = [offer for offer in chosen if offer.state == "failed"]
        self._show(next(iter(failed), chosen[0]))
        self._is_working = bar.display = False
        if failed:
            self.say(f"{len(chosen) - len(failed)} done, {len(failed)} failed. Tick to try again.", "$error")
        else:
            self.say(f"{len(chosen)} done. The palette has this screen too: ctrl+p.", "$success")
        self._leave.label = "Go on"
        self.set_focus(self._list if failed else self._leave)

    @on(Button.Pressed, "#leave")
    def action_leave(self) -> None:
        # Leaving would lose what the steps have to report.
        if self.is_active and not self._is_working:
            self.dismiss()
