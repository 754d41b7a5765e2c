"""The keeper's memory while it captures one very long transcript. It needs Linux's /proc."""

import json
import os
import random
import re
import sys
import time
import uuid
from pathlib import Path
from unittest.mock import patch

from bench.report import Report, table
from bench.sandbox import Sandbox, sandbox

_LINE_BYTES = 5_000_000
_MOST_MB = 100
_WORDS = ("GET", "/cart", "worker", "retry", "queue", "order", "took", "ms", "cache", "miss", "INFO", "✓")


def _write(file: Path, folder: Path, lines: int) -> None:
    """Claude Code's format. Of the long lines, every tenth is a pasted log and the others are tool output."""
    rng, session = random.Random(0), str(uuid.uuid4())
    rows = [" ".join([*rng.choices(_WORDS, k=12), str(rng.randrange(10**5))]) for _ in range(5000)]
    with file.open("w", encoding="utf-8") as stream:

        def add(role: str, content: object) -> None:
            line = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session, "cwd": str(folder)}
            print(json.dumps(line | {"message": {"content": content}}, ensure_ascii=False), file=stream)

        add("user", "Why is the cart slow?")
        for number in range(lines):
            log = "\n".join(rng.choices(rows, k=_LINE_BYTES * len(rows) // len(" \n".join(rows).encode())))
            call = {"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": "cat log"}}
            add("assistant", [call])
            result = {"type": "tool_result", "tool_use_id": str(number), "content": log}
            add("user", [result] if number % 10 else log)


def _megabytes(process: Path, field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", (process / "status").read_text())[0]) * 1024 / 1e6


def _wait_for(box: Sandbox, sessions: int) -> None:
    while box.run("capture", "status")["sessions"] < sessions:
        box.raise_problems()
        time.sleep(1)


def measure(report: Report, lines: int = 40) -> None:
    if sys.platform != "linux":
        report.skipped.append("the long transcript; it needs /proc")
        return
    with sandbox() as box:
        home = box.folder / "person"
        (projects := home / ".claude" / "projects" / "shop").mkdir(parents=True)
        # A short session first, so that the model and the detector are loaded.
        _write(projects / "short.jsonl", box.folder, 0)
        with patch.dict(os.environ, {"HOME": str(home)}, clear=True):
            Sandbox(box.folder).run_as_reviewer("capture", "on", "claude-code")
        _wait_for(box, 1)
        box.wait_until_settled()
        _write(long := box.folder / "long.jsonl", box.folder, lines)
        keeper = Path(f"/proc/{box.run('status')['pid']}")
        (keeper / "clear_refs").write_text("5")
        before, size, started = _megabytes(keeper, "VmRSS"), long.stat().st_size, time.perf_counter()
        long.rename(projects / long.name)
        _wait_for(box, 2)
        seconds, more = time.perf_counter() - started, _megabytes(keeper, "VmHWM") - before
    table("A long transcript", ["what", "measured", "target", ""])
    what = f"the keeper's peak memory over {size / 1e6:.0f} MB in lines of 5 MB"
    report.target(what, f"{more:.0f} MB more, in {seconds:.0f} s", f"{_MOST_MB} MB more", more <= _MOST_MB)
