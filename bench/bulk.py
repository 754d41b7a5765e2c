"""Big calls: beside the release, beside the peer, and in a large store against a small one."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from bench import findings, notes, release, traverse
from bench import peer as peers
from bench.report import Report, table
from bench.sandbox import sandbox
from bench.stdio import StdioServer

_ROUNDS = 3
_ITEMS = 1000
_EDGES = 2000
_FILES = 200
_EDGE_SIZES = (10_000, 100_000)
_EDGES_A_FILL = 10_000
_OBSERVATION_SIZES = (50, 5000)
_ENTITIES = 10_000
_MOST_GROWTH = 1.3

Turn = Callable[[int], object]


def _by_turns(turns: Sequence[Turn], rounds: int, rest: Callable[[], None]) -> list[float]:
    """The median milliseconds of each. They take turns, so that other load falls on all alike."""
    times: list[list[float]] = [[] for _ in turns]
    for number in range(rounds):
        for turn, taken in zip(turns, times, strict=True):
            rest()
            started = time.perf_counter()
            turn(number)
            taken.append((time.perf_counter() - started) * 1000)
    return [median(taken) for taken in times]


def _compare(
    report: Report,
    what: str,
    turns: Sequence[Turn],
    rounds: int,
    most: float,
    rest: Callable[[], None] = lambda: None,
) -> None:
    first, second = _by_turns(turns, rounds, rest)
    measured = f"{first:.1f} ms against {second:.1f} ms: {first / second:.2f}"
    report.target(what, measured, f"at most {most:.3g}", first <= second * most)


@contextmanager
def _servers(
    tools: str, commands: Sequence[list[str] | None]
) -> Iterator[tuple[list[StdioServer], Callable[[], None]]]:
    """An empty vault for each command, with its model loaded, and a way to wait until all is embedded."""
    with ExitStack() as stack:
        boxes = [stack.enter_context(sandbox(command=command)) for command in commands]
        plain = [stack.enter_context(box.mcp()) for box in boxes]

        def rest() -> None:
            for box, server in zip(boxes, plain, strict=True):
                while server.call("recall", query="benchmark")["degraded"]:
                    box.raise_problems()

        for server in plain:
            server.call("remember", text="The benchmark has begun.")
        rest()
        yield [stack.enter_context(box.mcp("--tools", tools)) for box in boxes], rest


def _link(server: StdioServer, count: int, first: int, number: int) -> None:
    """The next edges of a ring, two for each new name."""
    start = (first + number * count) // 2
    edges = traverse.ring(range(start, start + count // 2), max(_EDGE_SIZES))
    if server.call("knowledge_graph", action="bulk_link", edges=edges)["created"] != count:
        raise RuntimeError("bulk_link did not draw every edge")


def _against_release(report: Report, released: list[str]) -> None:
    texts = [note.text for note in notes.stored(_ROUNDS * _ITEMS)]

    def add(server: StdioServer, number: int) -> None:
        nodes, edges = findings.review(range(number * _FILES, (number + 1) * _FILES))
        server.call("cortivex_knowledge", action="add", graph_id="bench", nodes=nodes, edges=edges)

    def items(server: StdioServer, number: int) -> None:
        server.call("remember", items=[{"text": t} for t in texts[number * _ITEMS : (number + 1) * _ITEMS]])

    with _servers("memory,cortivex", [None, released]) as (both, rest):

        def compare(what: str, turn: Callable[[StdioServer, int], None], rounds: int, most: float) -> None:
            turns = [partial(turn, server) for server in both]
            _compare(report, f"{what}, against {release.COMMIT[:7]}", turns, rounds, most, rest)

        for server in both:
            server.call("cortivex_knowledge", action="create", graph_id="bench")
        compare(f"`bulk_link` of {_EDGES:,} edges", lambda s, n: _link(s, _EDGES, 0, n), _ROUNDS, 1 / 3)
        compare(f"a run graph's `add` of {_FILES} files' findings", add, _ROUNDS, 1 / 3)
        compare(f"`remember` of {_ITEMS:,} items", items, _ROUNDS, 1 / 3)


def _edge_growth(report: Report) -> None:
    sizes = _EDGE_SIZES[::-1]
    with _servers("memory", [None, None]) as (both, _):
        for server, size in zip(both, sizes, strict=True):
            for number in range(size // _EDGES_A_FILL):
                _link(server, _EDGES_A_FILL, 0, number)
        turns = [partial(_link, server, _EDGES, size) for server, size in zip(both, sizes, strict=True)]
        _compare(
            report,
            f"{_EDGES:,} edges more, at {sizes[0]:,} against {sizes[1]:,}",
            turns,
            _ROUNDS,
            _MOST_GROWTH,
        )


def _entities(report: Report, peer: peers.Peer) -> None:
    stored, new = notes.stored(_ENTITIES), notes.stream("new")
    sizes = _OBSERVATION_SIZES[::-1]
    peer.hold((note.name, note.text) for note in stored)

    def read(server: StdioServer, _: int) -> None:
        if len(server.call("read_graph")["entities"]) != _ENTITIES:
            raise RuntimeError("read_graph did not return every entity")

    def create(entities: list[dict[str, Any]]) -> None:
        ours.call("create_entities", entities=entities)

    def observe(size: int, _: int) -> None:
        ours.call(
            "add_observations", observations=[{"entityName": f"has {size}", "contents": [next(new).text]}]
        )

    with _servers("server-memory", [None]) as ([ours], _), peer.mcp() as theirs:
        for start in range(0, _ENTITIES, _ITEMS):
            create([peers.entity(note.name, note.text) for note in stored[start : start + _ITEMS]])
        turns: list[Turn] = [partial(read, ours), partial(read, theirs)]
        _compare(report, f"`read_graph` of {_ENTITIES:,} entities, against the peer", turns, 5, 10)
        for size in sizes:
            for start in range(0, size, _ITEMS):
                texts = [next(new).text for _ in range(min(_ITEMS, size - start))]
                create([{"name": f"has {size}", "entityType": "note", "observations": []}])
                ours.call("add_observations", observations=[{"entityName": f"has {size}", "contents": texts}])
        what = f"`add_observations` on an entity with {sizes[0]:,} against {sizes[1]:,}"
        _compare(report, what, [partial(observe, size) for size in sizes], 25, _MOST_GROWTH)


def measure(report: Report, peer: peers.Peer) -> None:
    table("Big calls", ["what", "measured", "target", ""])
    with tempfile.TemporaryDirectory(prefix="lockleaf-release-") as folder:
        if released := release.unpack(Path(folder)):
            _against_release(report, released)
        else:
            report.skipped.append(f"big calls against the release: {release.MISSING}")
    _edge_growth(report)
    _entities(report, peer)
