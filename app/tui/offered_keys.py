"""The keys that a section offers in the footer."""

from app.tui.section import Section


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
