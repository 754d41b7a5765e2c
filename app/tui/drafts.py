"""What the person has typed and not yet saved. It belongs to the app, so that a lock does not lose it.

A draft is only ever in memory, and one that may hold a secret does not outlive a lock.
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

from widgets.discard_dialog import DiscardDialog
from widgets.form_dialog import FormDialog, Values


@dataclass
class PolicyDraft:
    base: str = ""
    """The policy when the editing began."""
    text: str = ""

    @property
    def is_edited(self) -> bool:
        return self.text != self.base


class Drafts:
    def __init__(self) -> None:
        self.policy = PolicyDraft()
        self.set_aside: list[tuple[str, FormDialog]] = []
        """Forms that were left for another section, each with the place that it was open in."""
        self._kept: dict[int, tuple[str, Values]] = {}
        """The titles and values of forms that a lock closed."""
        self._dropped: list[str] = []

    def unsaved(self, app: App[Any]) -> list[str]:
        """The title of each draft."""
        titles = [form.heading for form in self._forms(app)] + [title for title, _ in self._kept.values()]
        return titles + ["The policy"] * self.policy.is_edited

    def keep(self, app: App[Any]) -> None:
        """Takes the values out of the forms, which are about to go."""
        for form in self._forms(app):
            if _may_hold_a_secret(form):
                self._dropped.append(form.heading)
            else:
                self._kept[form.identity] = form.heading, form.values

    def restore(self, form: FormDialog) -> None:
        if kept := self._kept.pop(form.identity, None):
            form.fill(kept[1])

    def news(self) -> list[str]:
        """What to say after an unlock."""
        dropped, self._dropped = self._dropped, []
        return [
            *(f"Your draft is kept: open “{title}” again." for title, _ in self._kept.values()),
            *(f"The lock erased your draft of “{title}”, which held a secret." for title in dropped),
        ]

    def _forms(self, app: App[Any]) -> list[FormDialog]:
        screens = [*app.screen_stack, *(form for _, form in self.set_aside)]
        return [form for form in screens if isinstance(form, FormDialog) and form.is_edited]


_DRAFTS: WeakKeyDictionary[App[Any], Drafts] = WeakKeyDictionary()


def drafts_of(app: App[Any]) -> Drafts:
    return _DRAFTS.setdefault(app, Drafts())


def quit_unless_edited(app: App[Any]) -> None:
    if not (titles := drafts_of(app).unsaved(app)):
        app.exit()
    elif not isinstance(app.screen, _QuitDialog):
        dialog = _QuitDialog("Quit without saving?", "Quit", titles)
        app.push_screen(dialog, lambda yes: app.exit() if yes else None)


class _QuitDialog(DiscardDialog):
    """Asked once, however often the key is pressed."""


def _may_hold_a_secret(form: FormDialog) -> bool:
    # Not at the top: its rules take a while to load, and most windows lock with no draft.
    from vault.text.detection import Detector

    hits = Detector().scan("\n".join(form.values.values()))
    return form.is_secret or any(hit.kind == "credential" for hit in hits)
