"""Draws docs/images/ from the demo's sample, on a real keeper: `.venv/bin/python -m docs.make_images`."""

import asyncio
import re
import tempfile
from pathlib import Path

from app.tui.demo.sample import Sample
from tests.app.tui.driving import running
from tests.support import RunningVault

IMAGES = Path(__file__).with_name("images")
SIZE = (100, 26)
KEYS_FOR = {"memories": "1", "approval": "2"}


async def draw(vault: RunningVault) -> None:
    for name, keys in KEYS_FOR.items():
        async with running(vault, *keys, size=SIZE) as pilot:
            picture = pilot.app.export_screenshot(title="lockleaf", simplify=True)
        # Rich links to a web font; the pictures use the reader's own fonts instead.
        (IMAGES / f"{name}.svg").write_text(re.sub(r"@font-face \{.*?\}", "", picture, flags=re.S), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        vault = RunningVault(Path(folder))
        vault.start()
        try:
            sample = Sample(vault.home, vault.folder, vault.clock)
            sample.store(lambda: vault.clock.advance(minutes=3))
            sample.ask()
            vault.clock.advance(seconds=75)
            asyncio.run(draw(vault))
        finally:
            vault.stop()


if __name__ == "__main__":
    main()
