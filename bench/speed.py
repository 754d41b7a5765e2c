"""Times beside the peer, and the cost of a large vault. The two take turns, so load falls on both alike."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles

from bench import filling, neighbours, notes
from bench import peer as peers
from bench.report import Report, row, table
from bench.sandbox import Sandbox
from bench.stdio import StdioServer

SIZES = (10_000, 100_000)

_RECALL_SHARE = {10_000: (2, 5), 100_000: (1, 20)}
_REMEMBER_SHARE = {10_000: (1, 3), 100_000: (1, 30)}
_ROUNDS = 8
_CALLS_A_TURN = 15
_PEER_CALLS_A_TURN = 3
_BACKLOG = 2000
_MB = 1_000_000
_MOST_MEMORY_MB = 450

Action = Callable[[notes.Note], object]


def _times(action: Action, some: Iterable[notes.Note]) -> list[float]:
    times = []
    for note in some:
        started = time.perf_counter()
        action(note)
        times.append((time.perf_counter() - started) * 1000)
    return times


def _recall(server: StdioServer, note: notes.Note) -> None:
    if not server.call("recall", query=note.question)["results"]:
        raise RuntimeError(f"recall found nothing for {note.question!r}")


class _Trial:
    def __init__(self, report: Report, box: Sandbox, peer: peers.Peer, size: int) -> None:
        self._report, self._box, self._peer, self._size = report, box, peer, size
        stored = notes.stored(size)
        peer.hold((note.name, note.text) for note in stored)
        self._known = (stored[number * 7919 % size] for number in count())
        self._new = notes.stream("new")

    def run(self) -> None:
        started = time.perf_counter()
        self._box.open()
        try:
            waiting = self._box.run("status")["unindexed"]
            with self._box.mcp() as ours, self._peer.mcp() as theirs:
                while ours.call("recall", query=next(self._known).question)["degraded"] and not waiting:
                    self._box.raise_problems()
                row(
                    "unlock, to a first `recall` by meaning", f"{time.perf_counter() - started:.1f} s", "", ""
                )
                self._report.target("embedded again after unlocking", str(waiting), "0", not waiting)
                self._disk()
                while self._lacks_communities(ours):
                    self._box.raise_problems()
                    time.sleep(1)
                row("unlock, to communities", f"{time.perf_counter() - started:.0f} s", "", "")
                self._box.wait_until_settled()
                self._reads(ours, theirs)
                self._writes(ours, theirs)
                self._heavy_work(ours)
            self._memory()
        finally:
            self._box.run("lock")

    def _by_turns(self, ours: Action, theirs: Action, source: Iterable[notes.Note]) -> list[list[float]]:
        """Several calls a turn, so that the work which a call leaves behind delays the next."""
        times: list[list[float]] = [[], []]
        for _ in range(_ROUNDS):
            some = list(islice(source, _CALLS_A_TURN))
            times[0] += _times(ours, some)
            times[1] += _times(theirs, some[:_PEER_CALLS_A_TURN])
        return times

    def _compare(self, what: str, times: list[list[float]], share: tuple[int, int] | None) -> None:
        ours, theirs = map(median, times)
        slow = quantiles(times[0], n=20, method="inclusive")[-1]
        measured = f"{ours:.1f} ms (p95 {slow:.1f}) against {theirs:.1f} ms: {ours / theirs:.3f}"
        if share is None:
            row(what, measured, "", "")
        else:
            limit = share[0] / share[1]
            self._report.target(what, measured, f"at most {limit:.3g}", ours <= theirs * limit)

    def _reads(self, ours: StdioServer, theirs: StdioServer) -> None:
        def search(note: notes.Note) -> None:
            if note.name not in peers.search(theirs, note.phrase):
                raise RuntimeError(f"the peer does not hold {note.name}")

        times = self._by_turns(partial(_recall, ours), search, self._known)
        self._compare("`recall` against `search_nodes`", times, _RECALL_SHARE.get(self._size))

    def _writes(self, ours: StdioServer, theirs: StdioServer) -> None:
        times = self._by_turns(
            lambda note: ours.call("remember", text=note.text),
            lambda note: theirs.call("create_entities", entities=[peers.entity(note.name, note.text)]),
            self._new,
        )
        self._compare("`remember` against `create_entities`", times, _REMEMBER_SHARE.get(self._size))

    def _heavy_work(self, server: StdioServer) -> None:
        """The keeper's peak memory must cover a collection, a backlog and the snapshot that follows it."""
        started = time.perf_counter()
        self._box.run_as_reviewer("gc")
        row("a whole GC", f"{time.perf_counter() - started:.0f} s", "", "")
        filling.store(server, list(islice(self._new, _BACKLOG)))
        self._box.wait_until_settled()

    def _lacks_communities(self, server: StdioServer) -> bool:
        return not server.call("recall", query=next(self._known).question, modes=["community"])["communities"]

    def _disk(self) -> None:
        size = sum(file.stat().st_size for file in self._box.home.rglob("*") if file.is_file())
        self._report.target("on disk", f"{size / _MB:.0f} MB", "at most 500 MB", size <= 500 * _MB)

    def _memory(self) -> None:
        status = Path(f"/proc/{self._box.run('status')['pid']}/status")
        if not status.exists():
            self._report.skipped.append("the keeper's memory, which is read from /proc")
            return
        fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
        now, peak = (int(fields[name].split()[0]) * 1024 / _MB for name in ("VmRSS", "VmHWM"))
        measured = f"{peak:.0f} MB at its peak, {now:.0f} MB at the end"
        self._report.target(
            "keeper memory", measured, f"at most {_MOST_MEMORY_MB} MB", peak <= _MOST_MEMORY_MB
        )


def measure(report: Report, peer: peers.Peer, size: int, keep: Path | None) -> None:
    with filling.locked_copy(size, keep) as box:
        table(f"{size:,} memories", ["what", "measured", "target", ""])
        for share, same in neighbours.agreement(box).items():
            which = "no filter" if share == 1 else f"a filter that passes {share:.0%}"
            report.target(f"HNSW's top ten, {which}", f"{same:.1%} the same", "at least 98%", same >= 0.98)
        _Trial(report, box, peer, size).run()
