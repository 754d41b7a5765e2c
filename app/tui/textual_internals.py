"""Every use of Textual's private API. Its tests hold what each one assumes, for when the pin is raised.

Quitting, locking or closing a dialog can come at any moment, even while a screen is built or loaded.
"""

import sys
import traceback
from typing import Any

from rich.text import Text
from textual._compositor import Compositor
from textual._context import active_message_pump
from textual.app import App
from textual.await_remove import AwaitRemove
from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.geometry import Region
from textual.notifications import Notification
from textual.screen import Screen
from textual.widget import Widget
from textual.worker import WorkerFailed


def is_being_removed(node: object) -> bool:
    return isinstance(node, DOMNode) and node._pruning


def tell_outcome(node: DOMNode, message: str) -> None:
    """A toast in place of the last outcome's, so that quick keys never pile them up."""
    app = node.app
    for earlier in [each for each in app._notifications if isinstance(each, _Outcome)]:
        app._unnotify(earlier, refresh=False)
    app._notifications.add(_Outcome(message, timeout=app.NOTIFICATION_TIMEOUT, markup=False))
    app._refresh_notifications()


class _Outcome(Notification):
    pass


class _TightCompositor(Compositor):
    @property
    def visible_widgets(self) -> dict[Widget, tuple[Region, Region]]:
        if self._visible_widgets is None:
            self._visible_widgets = {
                widget: (region, clip.intersection(region))
                for widget, (region, clip) in super().visible_widgets.items()
            }
        return self._visible_widgets


class SparingScreen(Screen[None]):
    """A screen that draws only the widgets a change touches. Textual's draws all their siblings too."""

    def __init__(self) -> None:
        super().__init__()
        self._compositor = _TightCompositor()


class GuardedApp(App[None]):
    """An app that survives the removal of a busy widget, and shows no data when it crashes."""

    def clear_clipboard(self) -> None:
        """Empties the app's own copy. `copy_to_clipboard("")` would empty the system's too."""
        self._clipboard = ""

    async def lift_screen(self) -> None:
        """Takes the top screen off as it is, with whoever waits for its result, for `put_back`."""
        screen, name = self.screen, f"lifted-{id(self.screen)}"
        waiting = screen._result_callbacks[-1]
        # An installed screen is not removed when it is popped.
        self.install_screen(screen, name)
        await self.pop_screen()
        self.uninstall_screen(name)
        screen._result_callbacks.append(waiting)

    def put_back(self, screen: Screen[Any]) -> None:
        self.push_screen(screen)
        screen._result_callbacks.pop()

    def _prune(self, *nodes: Widget, parent: DOMNode | None = None) -> AwaitRemove:
        """Textual stops a widget's workers only after the children that they draw on have gone."""
        removal = super()._prune(*nodes, parent=parent)
        for worker in self.workers:
            if is_being_removed(worker.node):
                worker.cancel()
        return removal

    def _handle_exception(self, error: Exception) -> None:
        """A widget that is removed while it is built gets no children, yet its handlers still run."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if not (isinstance(cause, NoMatches) and is_being_removed(active_message_pump.get(None))):
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Replaces Textual's report, which prints locals. An error's message can quote data too."""
        error = sys.exception() or self._exception
        place = "".join(traceback.format_tb(error.__traceback__)) if error else ""
        advice = "The vault is unharmed. Start Lockleaf again, and please report the lines above."
        self.panic(Text(f"{place}Lockleaf stopped on a bug ({type(error).__name__}). {advice}"))
