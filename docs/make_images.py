"""Draws docs/images/ from the demo's vault, on a real keeper: `.venv/bin/python -m docs.make_images`."""

import asyncio
import os
import tempfile
from pathlib import Path

from app.demo.own_home import own_home
from app.demo.recent import recent_scenes
from app.demo.sample import PROJECT
from app.demo.source import write_source
from app.tui.sections import SECTIONS
from docs.terminal_svg import terminal_svg
from tests.app.tui.driving import running, screen_text
from tests.app.tui.staging import Stage, opening_on, staged, still, write_past

IMAGES = Path(__file__).with_name("images")
SIZE = (120, 34)
# The audit log goes first, before the other screens' reads are added to it.
PLACES = (
    *(kind.NAME for kind in reversed(SECTIONS)),
    "overview/inbox",
    "memories/sessions",
    "memories/files",
)
KEYS = {"memories/files": ["slash", *"hooks", "enter", "enter"]}
"""What is pressed before the picture is taken."""


async def draw(stage: Stage) -> None:
    for place in PLACES:
        section, _, view = place.partition("/")
        name, keys = view or section, KEYS.get(place, [])
        with opening_on(section):
            async with running(stage, *keys, section=place if view else None, size=SIZE) as pilot:
                pilot.app.clear_notifications()
                await still(pilot)
                assert tempfile.gettempdir() not in screen_text(pilot.app), f"{place} shows a real path"
                picture = terminal_svg(pilot.app, f"Lockleaf: {name.capitalize()}")
        (IMAGES / f"{name}.svg").write_text(picture, "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, own_home(home := Path(name).resolve() / "you"):
        os.environ.update(LOCKLEAF_NOTIFY="off")
        os.environ.pop("NO_COLOR", None)
        write_source(home / PROJECT)
        with staged(home, write_past(home, recent_scenes)) as stage:
            asyncio.run(draw(stage))


if __name__ == "__main__":
    main()
