"""Times one run of the app, headless. It is a script, so that it can drive the release's code too.

Arguments: `open` or `move`, the source tree, the vault's home, the project's folder, and the screens.
Prints JSON: for each screen, the seconds that it took to open, or the CPU seconds of a cursor move in it.
`checked` is the seconds until the Inbox had checked its facts.
"""

import asyncio
import gc
import json
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from textual.events import Key
from textual.pilot import Pilot

_KEYS = ("down",) * 4 + ("up",) * 2
_REST_SECONDS = 1 / 3
"""Long enough that what a list does once the cursor rests counts as part of the move."""


async def _drawn(pilot: Pilot[None], *, but: Any = None) -> None:
    """Until every call is answered and shown, `but` for one job's. The pilot's pauses would pad each time."""
    app, quiet = pilot.app, 0
    while quiet < 2:
        await asyncio.sleep(0.001)
        await pilot._wait_for_screen()
        jobs = sum(worker.group == "job" for worker in app.workers) - bool(but and but._running)
        quiet = 0 if jobs > 0 else quiet + 1
    refreshed = asyncio.Event()
    app.screen.call_after_refresh(refreshed.set)
    await asyncio.wait_for(refreshed.wait(), 30)  # An app that has crashed never draws again.
    if failures := [note.message for note in app._notifications if note.severity == "error"]:
        raise RuntimeError(f"the app reported: {failures}")


async def _cpu_for(pilot: Pilot[None], keys: Sequence[str | None]) -> float:
    gc.collect()
    started = time.process_time()
    for key in keys:
        if key:
            pilot.app.post_message(Key(key, None))
        await asyncio.sleep(_REST_SECONDS)
    return time.process_time() - started


async def _cost_of_a_move(pilot: Pilot[None]) -> float:
    """Less what the screen takes in the same time with no key pressed, as for its ticking countdowns."""
    await asyncio.sleep(_REST_SECONDS)
    return (await _cpu_for(pilot, _KEYS) - await _cpu_for(pilot, [None] * len(_KEYS))) / len(_KEYS)


async def _visit(app: Any, screens: list[str], moving: bool) -> dict[str, float]:
    times = {}
    async with app.run_test(size=(120, 40), notifications=True) as pilot:
        while not (hasattr(workspace := app.screen, "action_open") and app.focused):
            await pilot.pause()
        await _drawn(pilot)
        for screen in screens:
            app.clear_notifications()
            gc.collect()
            started = time.perf_counter()
            await workspace.action_open(screen)
            # The Inbox is in use while it goes on checking facts.
            checking = getattr(getattr(workspace.section, "view", None), "_examining", None)
            await _drawn(pilot, but=checking)
            times[screen] = time.perf_counter() - started
            if checking:
                await _drawn(pilot)
                times["checked"] = time.perf_counter() - started
            if moving:
                times[screen] = await _cost_of_a_move(pilot)
    return times


def _app(tree: Path, home: Path, folder: Path) -> Any:
    sys.path.insert(0, str(tree))
    checkouts = "vault.checkout" if (tree / "vault/checkout.py").exists() else "vault.formats.checkout"
    vault = import_module("vault.home").Home(home)
    passphrase = import_module("vault.crypto.keys").Passphrase((folder / "passphrase").read_text())
    keys = import_module("vault.crypto.header_file").read_header(vault).open(passphrase).reviewer
    checkout = import_module(checkouts).find_checkout(folder)
    identity = import_module("vault.model.caller").Identity(agent="reviewer", checkout=checkout)
    return import_module("app.tui.application").LockleafApp(vault, identity, keys=keys)


if __name__ == "__main__":
    what, tree, home, folder, *screens = sys.argv[1:]
    visit = _visit(_app(Path(tree), Path(home), Path(folder)), screens, moving=what == "move")
    print(json.dumps(asyncio.run(visit)))
