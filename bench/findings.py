"""`python -m bench.findings`: do reads of a run graph slow down as it grows tenfold?"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from bench.sandbox import sandbox

Knowledge = Callable[..., Any]

_SIZES = (5_000, 50_000)
_FINDINGS_A_FILE = 4
_FILES_A_REQUEST = 200
_CALLS = 200
_SEVERITIES = ("low", "medium", "high", "critical")


def _file(number: int) -> str:
    return f"src/part{number % 50}/file{number}.ts"


def _reads(file: int) -> dict[str, dict[str, Any]]:
    """Each has an answer of the same size in both graphs."""
    return {
        "query by label": {"action": "query", "query": {"type": "entity", "label": _file(file)}},
        "query by file": {"action": "query", "query": {"type": "finding", "file": _file(file)}},
        "query by severity": {"action": "query", "query": {"severity": "high"}, "limit": 20},
        "query by type": {"action": "query", "query": {"type": "entity"}, "limit": 20},
        "check_covered": {"action": "check_covered", "files": [_file(file + n) for n in range(10)]},
        "neighbors": {"action": "neighbors", "node_label": _file(file), "depth": 2},
    }


def review(files: range) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    """The nodes and edges of these files and their findings."""
    nodes: list[dict[str, Any]] = []
    edges = []
    for number in files:
        file = _file(number)
        nodes.append({"type": "entity", "label": file})
        edges += [{"type": "depends_on", "source": file, "target": _file(number - 1)}] if number else []
        for line in range(_FINDINGS_A_FILE):
            label = f"Unchecked input {line} in handler {number}"
            metadata = {"file": file, "line": line, "severity": _SEVERITIES[line]}
            nodes.append({"type": "finding", "label": label, "metadata": metadata})
            edges.append({"type": "found_in", "source": label, "target": file})
    return nodes, edges


def _fill(knowledge: Knowledge, size: int) -> None:
    knowledge(action="create", max_nodes=size, max_edges=size)
    for first in range(0, size // (_FINDINGS_A_FILE + 1), _FILES_A_REQUEST):
        nodes, edges = review(range(first, first + _FILES_A_REQUEST))
        knowledge(action="add", nodes=nodes, edges=edges)


def _milliseconds(knowledge: Knowledge, arguments: dict[str, Any]) -> float:
    started = time.perf_counter()
    knowledge(**arguments)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    # A vault each, so that the small graph's indexes are small too.
    with (
        sandbox() as small,
        sandbox() as large,
        small.mcp("--tools", "cortivex") as first,
        large.mcp("--tools", "cortivex") as second,
    ):
        graphs = [partial(server.call, "cortivex_knowledge", graph_id="bench") for server in (first, second)]
        for knowledge, size in zip(graphs, _SIZES, strict=True):
            started = time.perf_counter()
            _fill(knowledge, size)
            print(
                f"add: {size:,} nodes with their edges in {time.perf_counter() - started:.1f} s", flush=True
            )
        for name in _reads(0):
            times: list[list[float]] = [[], []]
            # By turns, so that other load on the machine falls on both alike.
            for call in range(_CALLS):
                for knowledge, size, taken in zip(graphs, _SIZES, times, strict=True):
                    file = 2 + call * (size // (_FINDINGS_A_FILE + 1) - 12) // _CALLS
                    taken.append(_milliseconds(knowledge, _reads(file)[name]))
            few, many = map(median, times)
            print(
                f"{name}: {few:.2f} ms at {_SIZES[0]:,}, {many:.2f} ms at {_SIZES[1]:,} ({many / few:.2f}x)"
            )


if __name__ == "__main__":
    main()
