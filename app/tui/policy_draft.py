"""Unapplied edits to the policy. They belong to the app, so that a lock does not lose them."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

from widgets.audit.dialogs import DiscardDialog


@dataclass
class PolicyDraft:
    base: str = ""
    """The policy when the editing began."""
    text: str = ""

    @property
    def is_edited(self) -> bool:
        return self.text != self.base


_DRAFTS: WeakKeyDictionary[App[Any], PolicyDraft] = WeakKeyDictionary()


def draft_of(app: App[Any]) -> PolicyDraft:
    return _DRAFTS.setdefault(app, PolicyDraft())


def quit_unless_edited(app: App[Any]) -> None:
    if not draft_of(app).is_edited:
        app.exit()
    elif not isinstance(app.screen, DiscardDialog):
        app.push_screen(
            DiscardDialog("Quit without applying?", "Quit"), lambda yes: app.exit() if yes else None
        )
