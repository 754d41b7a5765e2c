"""Is the app as quick on a large vault as on a small one, and cheaper to move in than the release's?"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from app.tui.sections import SECTIONS
from bench import app_vault, filling, notes, release
from bench.report import Report, row, table
from bench.sandbox import Sandbox, sandbox

SIZES = ((1_000, 30), (100_000, 3_000))
"""Memories and sessions."""
_MOST_GROWTH = 1.5
_MOST_CPU = 1 / 3
_OPENINGS, _RUNS_OF_MOVES = 7, 3
_TREE = Path(__file__).resolve().parents[1]

_BASELINES = {
    "memories/memories": "memories",
    "findings/findings": "findings",
    "retention/countdowns": "retention",
    "approvals/queue": "approvals",
    "audit/log": "audit",
    **dict.fromkeys(
        (
            "overview/activity",
            "overview/inbox",
            "memories/rules",
            "memories/sessions",
            "memories/files",
            "memories/projects",
            "approvals/secrets",
        ),
        "memories",
    ),
}
"""Each list, and the release's that it is held against. For a new list, that is Memories."""


@dataclass
class _App:
    tree: Path
    box: Sandbox
    screens: Sequence[str]
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def time(self, what: str) -> None:
        paths = (_TREE / "bench/app_driver.py", what, self.tree, self.box.home, self.box.folder)
        with tempfile.TemporaryDirectory() as no_settings:
            done = subprocess.run(
                [sys.executable, "-P", *map(str, paths), *self.screens],
                env={**os.environ, "XDG_CONFIG_HOME": no_settings},
                stdout=subprocess.PIPE,
                check=True,
            )
        for screen, seconds in json.loads(done.stdout).items():
            self.seconds[screen].append(seconds)

    def milliseconds(self, screen: str) -> float:
        return statistics.median(self.seconds[screen]) * 1000


def _screens() -> list[str]:
    """The app starts on the first, so that one is opened last."""
    first, *others = (
        section.NAME + view
        for section in SECTIONS
        for view in [f"/{each.NAME}" for each in getattr(section, "VIEWS", ())] or [""]
    )
    return [*others, first]


def _time_in_turns(what: str, apps: list[_App], rounds: int) -> None:
    """So that other load on the machine falls on all alike."""
    for app in apps:
        app.box.wait_until_settled()
    for app in apps * rounds:
        app.time(what)


def _opening(report: Report, keep: Path | None) -> None:
    apps = []
    with ExitStack() as stack:
        for memories, sessions in SIZES:
            box = stack.enter_context(filling.locked_copy(memories, keep))
            box.open()
            stack.callback(box.run, "lock")
            app_vault.add_later_kinds(box, sessions)
            app_vault.add_released_kinds(box)
            apps.append(_App(_TREE, box, _screens()))
        _time_in_turns("open", apps, _OPENINGS)
    sizes = " and with ".join(
        f"{memories:,} memories and {sessions:,} sessions" for memories, sessions in SIZES
    )
    table(f"Opening a screen, with {sizes}", ["median", "measured", "target", ""])
    for screen in _screens():
        less, more = (app.milliseconds(screen) for app in apps)
        measured = f"{less:.0f} ms, {more:.0f} ms: {more / less:.2f} times"
        report.target(f"open {screen}", measured, f"at most {_MOST_GROWTH}", more <= less * _MOST_GROWTH)
    less, more = (app.milliseconds("checked") for app in apps)
    row("the Inbox has checked its facts", f"{less:.0f} ms, {more:.0f} ms: {more / less:.2f} times", "", "")


def _moving(report: Report, released_tree: Path, released: list[str]) -> None:
    memories, sessions = SIZES[0]
    with sandbox() as box, sandbox(command=released) as old_box:
        for each in (box, old_box):
            with each.mcp() as server:
                filling.store(server, notes.stored(memories))
            app_vault.add_released_kinds(each)
        app_vault.add_later_kinds(box, sessions)
        now = _App(_TREE, box, list(_BASELINES))
        before = _App(released_tree, old_box, list(dict.fromkeys(_BASELINES.values())))
        _time_in_turns("move", [now, before], _RUNS_OF_MOVES)
    table(
        f"The app's CPU for a cursor move, against {release.COMMIT[:7]}", ["median", "measured", "target", ""]
    )
    for screen, baseline in _BASELINES.items():
        new, old = now.milliseconds(screen), before.milliseconds(baseline)
        measured = f"{new:.1f} ms, {old:.1f} ms in {baseline}: {new / old:.2f} times"
        report.target(f"move in {screen}", measured, f"at most {_MOST_CPU:.2f}", new <= old * _MOST_CPU)


def measure(report: Report, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory(prefix="lockleaf-release-") as folder:
        if released := release.unpack(Path(folder)):
            _moving(report, Path(folder), released)
        else:
            report.skipped.append(f"cursor moves against the release: {release.MISSING}")
    _opening(report, keep)
