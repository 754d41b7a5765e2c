"""Is the app as quick on a large vault as on a small one? Headless, against real keepers."""

import asyncio
import gc
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from textual.events import Key
from textual.pilot import Pilot

from app.tui.application import LockleafApp
from app.tui.sections import SECTIONS
from app.tui.workspace import Workspace
from bench.filling import locked_copy
from bench.report import Report, table
from bench.sandbox import Sandbox
from vault.crypto.header_file import read_header
from vault.crypto.keys import Passphrase, ReviewerKeys
from vault.formats.checkout import find_checkout
from vault.home import Home
from vault.model.caller import Identity

SIZES = (1_000, 100_000)
_MOST_RATIO = 2
_ROUNDS = 7
_KEYS = ("down",) * 4 + ("up",) * 2

Times = dict[str, list[float]]


async def _drawn(pilot: Pilot[None]) -> None:
    """Until every call is answered and shown. The pilot's own pauses would pad each time."""
    app, quiet = pilot.app, 0
    while quiet < 2:
        await asyncio.sleep(0.001)
        await pilot._wait_for_screen()
        quiet = 0 if any(worker.group == "job" for worker in app.workers) else quiet + 1
    refreshed = asyncio.Event()
    app.screen.call_after_refresh(refreshed.set)
    await refreshed.wait()
    if failures := [note.message for note in app._notifications if note.severity == "error"]:
        raise RuntimeError(f"the app reported: {failures}")


async def _visit_all(box: Sandbox, keys: ReviewerKeys, times: Times) -> None:
    identity = Identity(agent="reviewer", checkout=find_checkout(box.folder))
    app = LockleafApp(Home(box.home), identity, keys=keys)
    async with app.run_test(size=(120, 40), notifications=True) as pilot:
        while not (isinstance(workspace := app.screen, Workspace) and app.focused):
            await pilot.pause()
        await _drawn(pilot)
        # The app starts on the first section, so that one is opened last.
        for section in (*SECTIONS[1:], SECTIONS[0]):
            started = time.perf_counter()
            await workspace.action_open(section.NAME)
            await _drawn(pilot)
            times[f"open {section.TITLE}"].append(time.perf_counter() - started)
            for key in _KEYS:
                started = time.perf_counter()
                app.post_message(Key(key, None))
                await _drawn(pilot)
                times[f"move in {section.TITLE}"].append(time.perf_counter() - started)


def _unlock(box: Sandbox) -> ReviewerKeys:
    box.open()
    box.wait_until_settled()
    return read_header(Home(box.home)).open(Passphrase(box.passphrase_file.read_text())).reviewer


def measure(report: Report, keep: Path | None) -> None:
    few, many = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    with (
        locked_copy(SIZES[0], keep) as small,
        locked_copy(SIZES[1], keep) as large,
        tempfile.TemporaryDirectory() as no_settings,
        patch.dict(os.environ, XDG_CONFIG_HOME=no_settings),
    ):
        try:
            turns = [(small, _unlock(small), few), (large, _unlock(large), many)]
            # In turns, so that other load on the machine falls on both alike.
            for box, keys, times in turns * _ROUNDS:
                gc.collect()  # Or the previous round's app is collected in the middle of this one.
                asyncio.run(_visit_all(box, keys, times))
        finally:
            small.run("lock")
            large.run("lock")
    table(f"The app, with {SIZES[0]:,} and {SIZES[1]:,} memories", ["median", "measured", "target", ""])
    for what in few:
        less, more = (statistics.median(times[what]) * 1000 for times in (few, many))
        measured = f"{less:.0f} ms, {more:.0f} ms: {more / less:.2f} times"
        report.target(what, measured, f"at most {_MOST_RATIO} times", more <= less * _MOST_RATIO)
