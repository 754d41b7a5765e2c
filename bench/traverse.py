"""`python -m bench.traverse`: is a walk of one size as quick in a large store as in a small one?"""

import random
import statistics
import time

from bench.sandbox import sandbox
from bench.stdio import StdioServer

SIZES = (5_000, 50_000)
_STRIDES = (1, 37)
_BATCH = 10_000
_WALKS = 200


def _name(number: int) -> str:
    return f"code:src/module_{number // 20}.py::function_{number}"


def ring(numbers: range, size: int) -> list[dict[str, str]]:
    """The edges from these nodes of a ring with chords, in which every walk's answer has the same size."""
    return [
        {"source": _name(number), "target": _name((number + stride) % size), "rel_type": "calls"}
        for number in numbers
        for stride in _STRIDES
    ]


def _fill(server: StdioServer, size: int) -> None:
    edges = ring(range(size), size)
    for start in range(0, len(edges), _BATCH):
        server.call("knowledge_graph", action="bulk_link", edges=edges[start : start + _BATCH])


def _walk(server: StdioServer, entry: int) -> tuple[float, int]:
    started = time.perf_counter()
    reply = server.call("knowledge_graph", action="traverse", entry=_name(entry), depth=3)
    return time.perf_counter() - started, len(reply["edges"])


def main() -> None:
    rng = random.Random(0)
    with sandbox() as small, sandbox() as large, small.mcp() as to_small, large.mcp() as to_large:
        servers = dict(zip(SIZES, (to_small, to_large), strict=True))
        for size, server in servers.items():
            started = time.perf_counter()
            _fill(server, size)
            print(f"bulk_link of {size * len(_STRIDES):,} edges: {time.perf_counter() - started:.1f} s")
        # In turns, so that other load on the machine falls on both alike.
        rounds = [[_walk(servers[size], rng.randrange(size)) for size in SIZES] for _ in range(_WALKS)]
    [answer] = {edges for walks in rounds for _, edges in walks}
    medians = [statistics.median(seconds for seconds, _ in walks) for walks in zip(*rounds, strict=True)]
    for size, median in zip(SIZES, medians, strict=True):
        print(f"traverse at {size:,} nodes, {answer} edges an answer: {median * 1000:.1f} ms")
    print(f"traverse ratio: {medians[1] / medians[0]:.2f} (target: at most 2)")


if __name__ == "__main__":
    main()
