"""Vaults of generated notes. Filling is slow, so a copy is measured and the original can be kept."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench import notes
from bench.sandbox import Sandbox, sandbox
from bench.stdio import StdioServer

_BATCH = 1000


def store(server: StdioServer, some: Sequence[notes.Note]) -> None:
    for start in range(0, len(some), _BATCH):
        server.call("remember", items=[{"text": note.text} for note in some[start : start + _BATCH]])


def _fill(folder: Path, size: int) -> None:
    """Carries on where an interrupted fill stopped."""
    print(f"\nFilling a vault with {size:,} notes…", flush=True)
    with sandbox(folder) as box, box.mcp() as server:
        started = time.perf_counter()
        store(server, notes.stored(size)[box.run("status")["nodes"] :])
        stored = time.perf_counter()
        box.wait_until_settled()
        print(f"Stored in {stored - started:.0f} s, and indexed {time.perf_counter() - stored:.0f} s later.")
    (folder / "filled").touch()


@contextmanager
def locked_copy(size: int, keep: Path | None) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="lockleaf-bench-") as scratch:
        folder = ((keep or Path(scratch)) / str(size)).resolve()
        if not (folder / "filled").exists():
            _fill(folder, size)
        copy = Sandbox(folder, home=Path(scratch) / "copy")
        shutil.copytree(Sandbox(folder).home, copy.home, ignore=shutil.ignore_patterns("run", "backups"))
        yield copy
