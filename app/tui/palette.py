"""The command palette: every action that can run now, as `group: verb`."""

from collections.abc import Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.types import IgnoreReturnCallbackType

from app.tui.frame import Frame
from app.tui.sections import SECTIONS
from app.tui.workspace import Workspace
from themes.custom import short_name
from vault.model.display import printable


class ActionCommands(Provider):
    async def discover(self) -> Hits:
        for name, run, help in self._commands():
            yield DiscoveryHit(name, run, help=help)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, run, help in self._commands():
            if score := matcher.match(name):
                yield Hit(score, matcher.highlight(name), run, help=help)

    def _commands(self) -> Iterator[tuple[str, IgnoreReturnCallbackType, str]]:
        if isinstance(self.screen, Workspace):
            for owner, action in self.screen.actions():
                if action.in_palette and owner.check_action(action.run, ()):
                    yield (
                        f"{action.group}: {action.label}",
                        partial(owner.run_action, action.run),
                        action.help,
                    )
            for kind in SECTIONS:
                for view, title in kind.views().items():
                    run = partial(self.screen.action_open, f"{kind.NAME}/{view}")
                    yield f"View: {title}", run, f"Open it, in {kind.TITLE}"
        if isinstance(self.app, Frame):
            for palette in self.app.settings.palettes:
                # The palette reads names as markup.
                name = printable(short_name(palette.name), one_line=True).replace("[", "(").replace("]", ")")
                yield (
                    f"Theme: {name}",
                    partial(self.app.use_theme, palette.name),
                    "Use this theme",
                )
