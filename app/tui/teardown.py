"""Quitting, locking or closing a dialog can come at any moment, even while a screen is built or loaded."""

from textual._context import active_message_pump
from textual.app import App
from textual.await_remove import AwaitRemove
from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.widget import Widget
from textual.worker import WorkerFailed


def is_going(node: object) -> bool:
    return isinstance(node, DOMNode) and node._pruning


class TidyApp(App[None]):
    def _prune(self, *nodes: Widget, parent: DOMNode | None = None) -> AwaitRemove:
        """Textual stops a widget's workers only after the children that they draw on have gone."""
        removal = super()._prune(*nodes, parent=parent)
        for worker in self.workers:
            if is_going(worker.node):
                worker.cancel()
        return removal

    def _handle_exception(self, error: Exception) -> None:
        """A widget that is removed while it is built gets no children, yet its handlers still run."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if not (isinstance(cause, NoMatches) and is_going(active_message_pump.get(None))):
            super()._handle_exception(error)
