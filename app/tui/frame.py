"""The app's base class: the theme, the smallest window size, and locking when idle."""

import gc
import os
from datetime import timedelta

from textual import events

from app.tui.background import Job, in_thread, report
from app.tui.settings import THEME, Settings
from app.tui.textual_internals import GuardedApp
from themes.builtin import PALETTES, STYLESHEET
from vault.clock import Clock, system_clock
from widgets.frame.too_small import TooSmall, fits

_SIGNS_OF_LIFE = (events.Key, events.MouseDown, events.MouseScrollDown, events.MouseScrollUp, events.Paste)
_ALWAYS_HEARD = ("ctrl+q", "ctrl+l")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Frame(GuardedApp):
    CSS_PATH = STYLESHEET

    def __init__(self) -> None:
        # Textual takes an empty NO_COLOR for a set one, which its standard does not.
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]
        # A frame makes thousands of objects. At the usual pace, collecting takes a sixth of a cursor move.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        super().__init__()
        self.settings = Settings.load()
        self.idle_clock: Clock = system_clock
        """The wall's, so that time spent suspended counts."""
        self._touched_at = self.idle_clock()
        self._theme_job = Job(self, lambda: self.remember(THEME, self.theme))
        for palette in self.settings.palettes:
            self.register_theme(palette.theme())
        self.theme = self.settings.theme

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return PALETTES[0].variables()

    def on_mount(self) -> None:
        for problem in self.settings.problems:
            report(self, problem)
        self.screen_change_signal.subscribe(self, lambda _: TooSmall.cover(self.screen, self.size))
        self.set_interval(1, self._lock_if_idle)

    def on_resize(self, event: events.Resize) -> None:
        if self.screen_stack:
            TooSmall.cover(self.screen, event.size)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, _SIGNS_OF_LIFE) and not event.is_forwarded:
            # The key that wakes a suspended machine must not get in before the timer does.
            has_locked = self._lock_if_idle()
            self._touched_at = self.idle_clock()
            is_blind = not fits(self.size) and getattr(event, "key", "") not in _ALWAYS_HEARD
            if has_locked or is_blind:
                return
        await super().on_event(event)

    def lock_window(self, why: str) -> bool:
        """Locks the window. False if there was nothing to lock."""
        raise NotImplementedError

    async def remember(self, setting: str, value: str | float) -> None:
        await in_thread(self.settings.remember, setting, value)

    def action_next_theme(self) -> None:
        names = [palette.name for palette in self.settings.palettes]
        self.use_theme(names[(names.index(self.theme) + 1) % len(names)])

    def use_theme(self, name: str) -> None:
        self.theme = name
        self._theme_job.start()

    def _lock_if_idle(self) -> bool:
        allowed = timedelta(minutes=self.settings.lock_after_minutes)
        is_idle = bool(allowed) and self.idle_clock() - self._touched_at >= allowed
        return is_idle and self.lock_window("This window locked itself while you were away.")
