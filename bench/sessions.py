"""Finding the past session that bears on a new issue, and what ten times as many sessions cost."""

import json
import re
import statistics
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

from bench.report import Report, table
from bench.sandbox import Sandbox

CREDIT = "The sessions and their links are SWE-ContextBench Lite, by its authors (jiayuanz3/SWEContextBench)."
_TARGETS = {1: 0.65, 5: 0.85}
_COPIES = 10
_MOST_GROWTH = 1.5
_SESSION_ID = re.compile(r'("sessionId": ?")')


def measure(report: Report, data: Path) -> None:
    queries = json.loads((data / "queries.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with tarfile.open(data / "transcripts.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        transcripts, vault = folder / "sessions", Sandbox(folder / "project")
        vault.open()
        try:
            count, first_import = _import(vault, transcripts)
            vault.wait_until_indexed()
            ranks, first_recall = _ask(vault, queries)
            for copy in range(1, _COPIES):
                _, last_import = _import(vault, _copied(transcripts, copy))
            vault.wait_until_indexed()
            _, last_recall = _ask(vault, queries)
        finally:
            vault.run("lock")
    table(f"Past sessions ({len(queries)} queries)", ["what", "measured", "target", ""])
    for k, target in _TARGETS.items():
        share = sum(rank <= k for rank in ranks) / len(ranks)
        report.target(f"hit@{k} of {count} sessions", f"{share:.0%}", f"{target:.0%}", share >= target)
    for what, few, many in (
        ("take one in", first_import, last_import),
        ("recall", first_recall, last_recall),
    ):
        measured = f"{many / few:.2f} ({many * 1000:.0f} ms against {few * 1000:.0f})"
        label = f"time to {what}, {count * _COPIES:,} sessions against {count}"
        report.target(label, measured, str(_MOST_GROWTH), many / few <= _MOST_GROWTH)
    print(f"\n{CREDIT}")


def _import(vault: Sandbox, transcripts: Path) -> tuple[int, float]:
    """How many sessions, and the seconds for each."""
    start = time.perf_counter()
    count = vault.run("import", str(transcripts))["sessions"]
    return count, (time.perf_counter() - start) / count


def _ask(vault: Sandbox, queries: list[dict[str, Any]]) -> tuple[list[float], float]:
    """Where each query's first right session ranks, and the median seconds of a recall."""
    ranks, seconds = [], []
    with vault.mcp() as server:
        server.call("recall", query="warm up")
        for query in queries:
            start = time.perf_counter()
            found = server.call("recall", query=query["query"], sessions=10)["sessions"]
            seconds.append(time.perf_counter() - start)
            wanted = tuple(name[:8] for name in query["sessions"])
            right = (n for n, each in enumerate(found, 1) if each["source_id"].startswith(wanted))
            ranks.append(next(right, float("inf")))
    return ranks, statistics.median(seconds)


def _copied(transcripts: Path, copy: int) -> Path:
    """The same sessions under other ids."""
    folder = transcripts.with_name(f"copy-{copy}")
    folder.mkdir()
    for file in transcripts.rglob("*.jsonl"):
        text = _SESSION_ID.sub(rf"\g<1>{copy}-", file.read_text(encoding="utf-8"))
        (folder / f"{copy}-{file.name}").write_text(text, encoding="utf-8")
    return folder
