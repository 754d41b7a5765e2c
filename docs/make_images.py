"""Draws docs/images/ from the demo's vault, on a real keeper: `.venv/bin/python -m docs.make_images`."""

import asyncio
import os
import tempfile
from pathlib import Path

from app.tui.sections import SECTIONS
from docs.terminal_svg import terminal_svg
from tests.app.tui.driving import running
from tests.app.tui.staging import Stage, opening_on, staged, still, write_past

IMAGES = Path(__file__).with_name("images")
SIZE = (120, 34)


async def draw(stage: Stage) -> None:
    # The audit log goes first, before the other screens' reads are added to it.
    for section in reversed(SECTIONS):
        with opening_on(section.NAME):
            async with running(stage, size=SIZE) as pilot:
                await still(pilot)
                picture = terminal_svg(pilot.app, f"Lockleaf: {section.TITLE}")
        (IMAGES / f"{section.NAME}.svg").write_text(picture, "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(XDG_CONFIG_HOME=name, LOCKLEAF_NOTIFY="off")
        os.environ.pop("NO_COLOR", None)
        with staged(folder / "now", write_past(folder / "past")) as stage:
            asyncio.run(draw(stage))


if __name__ == "__main__":
    main()
