"""Helpers for sections whose views take turns in one place. Their `FIRST_FOCUS` is `.-main`."""

from collections.abc import Iterable

from textual.widget import Widget

from app.tui.section import Section


def show_only(section: Section, main: Widget, panes: Iterable[Widget]) -> None:
    """Shows `main` and hides the other panes. Focus follows, since the section's keys depend on it."""
    for pane in panes:
        pane.display = pane is main
        pane.set_class(pane is main, "-main")
    focused = section.screen.focused
    if section.display and (focused is None or not focused.display):
        section.screen.set_focus(main)


class OfferedKeys:
    """Rebuilds the footer only when it would change, since countdowns redraw every second."""

    def __init__(self, section: Section) -> None:
        self._section = section
        self._offered: list[bool | None] = []

    def refresh(self) -> None:
        offered = [
            owner.check_action(each.run, ()) for owner, each in self._section.actions() if each.in_footer
        ]
        if offered != self._offered:
            self._offered = offered
            self._section.refresh_bindings()
