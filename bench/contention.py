"""How long one agent's calls take while another, in another project, makes a big one."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib.metadata import distribution
from itertools import count, islice
from pathlib import Path
from statistics import median

from bench import filling, notes
from bench.report import Report, row, table
from bench.sandbox import Sandbox
from bench.stdio import StdioServer

_SIZE = 10_000
_ITEMS = 5_000
_LOGS, _LOG_BYTES = 5, 60_000
_IDLE_CALLS = 100
_PAUSE_SECONDS = 0.02
_MOST_TIMES_IDLE = 30


def _texts(seed: str, number: int) -> list[str]:
    return [note.text for note in islice(notes.stream(seed), number)]


def _entities_file(folder: Path) -> str:
    lines = [
        {"type": "entity", "name": f"part-{number}", "entityType": "part", "observations": [text]}
        for number, text in enumerate(_texts("import", _SIZE))
    ]
    (path := folder / "memory.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return str(path)


def _big_calls(box: Sandbox, ours: StdioServer) -> dict[str, Callable[[], object]]:
    """In an order in which each finds what it needs."""
    folder, graph = box.folder, partial(ours.call, "cortivex_knowledge", graph_id="review")
    edges = [{"source": f"f{n}", "target": f"f{n * 7 % 2000 + 1}", "rel_type": "calls"} for n in range(_SIZE)]
    items = [{"text": text} for text in _texts("items", _ITEMS)]
    logs = [{"text": "\n".join(_texts(f"log{n}", 1000))[:_LOG_BYTES]} for n in range(_LOGS)]
    nodes = [{"type": "finding", "label": text} for text in _texts("findings", _ITEMS)]
    code = str(distribution("textual").locate_file("textual"))
    graph(action="create")
    return {
        f"`bulk_link` of {_SIZE:,} edges": partial(
            ours.call, "knowledge_graph", action="bulk_link", edges=edges
        ),
        f"a run graph's `add` of {_ITEMS:,}": partial(graph, action="add", nodes=nodes),
        "`ingest` of Textual": partial(box.run, "ingest", code, "--context", "code"),
        f"`remember` of {_LOGS} long logs": partial(ours.call, "remember", items=logs, context="logs"),
        f"`remember` of {_ITEMS:,} items": partial(ours.call, "remember", items=items, context="notes"),
        f"`import` of {_SIZE:,} entities": partial(box.run, "import", _entities_file(folder)),
        "`read_graph` of those": partial(ours.call, "read_graph"),
        "export": partial(box.run, "export", str(folder / "export.json")),
        "GC": partial(box.run_as_reviewer, "gc"),
        "backup": partial(box.run, "backup", str(folder / "vault.backup")),
        "first sync": partial(box.run_as_reviewer, "sync", str(folder / "remote")),
    }


def _times(action: Callable[[], object], goes_on: Callable[[], bool]) -> Iterator[float]:
    while True:
        started = time.perf_counter()
        action()
        yield (time.perf_counter() - started) * 1000
        time.sleep(_PAUSE_SECONDS)
        if not goes_on():
            return


def _worst(action: Callable[[], object], big_call: Future[object]) -> float:
    return max(_times(action, lambda: not big_call.done()))


def measure(report: Report, keep: Path | None) -> None:
    with filling.locked_copy(_SIZE, keep) as box, ExitStack() as stack:
        box.open()
        stack.callback(box.run, "lock")
        other, scribe = box.in_project("other"), box.in_project("scribe")
        servers = (box.mcp(), scribe.mcp(), other.mcp("--tools", "memory,cortivex,server-memory"))
        reader, writer, ours = map(stack.enter_context, servers)
        known, serial = notes.stored(_SIZE), count()

        def recall() -> None:
            if not reader.call("recall", query=known[next(serial) * 7919 % _SIZE].question)["results"]:
                raise RuntimeError("recall found nothing")

        def remember() -> None:
            writer.call("remember", text=f"Build {next(serial)} passed on the first try")

        big_calls = _big_calls(other, ours)
        remember()
        box.wait_until_settled()
        idle = median(islice(_times(recall, lambda: True), _IDLE_CALLS))
        table(f"During a big call; an idle `recall` takes {idle:.1f} ms", ("what", "measured", "target", ""))
        with ThreadPoolExecutor(2) as pool:
            for name, big_call in big_calls.items():
                started, running = time.perf_counter(), pool.submit(big_call)
                writing = pool.submit(_worst, remember, running)
                worst = _worst(recall, running)
                running.result()
                report.target(
                    f"worst `recall` during {name} ({time.perf_counter() - started:.1f} s)",
                    f"{worst:.0f} ms: {worst / idle:.1f} times idle",
                    f"at most {_MOST_TIMES_IDLE}",
                    worst <= idle * _MOST_TIMES_IDLE,
                )
                row("worst `remember` meanwhile", f"{writing.result():.0f} ms", "", "")
        box.raise_problems()
