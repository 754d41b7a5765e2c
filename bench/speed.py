"""Times beside the peer, and the cost of a large vault. The two take turns, so load falls on both alike."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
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

_RECALL_SHARE = {10_000: (2, 3), 100_000: (1, 10)}
_REMEMBER_SHARE = {10_000: (1, 8), 100_000: (1, 50)}
_ROUNDS = 8
_CALLS_A_TURN = 15
_PEER_CALLS_A_TURN = 3
_SPAWNS = 9
_BACKLOG = 2000
_MB = 1_000_000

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
        self._checks = count()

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
                # Unlocking starts Leiden. The pauses spread the calls over the whole of it.
                leiden = self._recalls_while(ours, partial(self._lacks_communities, ours), pause=1.0)
                row("unlock, to communities", f"{time.perf_counter() - started:.0f} s", "", "")
                self._box.wait_until_settled()
                idle = self._reads(ours, theirs)
                self._compare_busy("Leiden", leiden, idle)
                self._writes(ours, theirs)
                self._spawns()
                self._while_busy(ours, idle)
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

    def _reads(self, ours: StdioServer, theirs: StdioServer) -> float:
        def search(note: notes.Note) -> None:
            if note.name not in peers.search(theirs, note.phrase):
                raise RuntimeError(f"the peer does not hold {note.name}")

        times = self._by_turns(partial(_recall, ours), search, self._known)
        self._compare("`recall` against `search_nodes`", times, _RECALL_SHARE.get(self._size))
        return median(times[0])

    def _writes(self, ours: StdioServer, theirs: StdioServer) -> None:
        times = self._by_turns(
            lambda note: ours.call("remember", text=note.text),
            lambda note: theirs.call("create_entities", entities=[peers.entity(note.name, note.text)]),
            self._new,
        )
        self._compare("`remember` against `create_entities`", times, _REMEMBER_SHARE.get(self._size))

    def _spawns(self) -> None:
        times: list[list[float]] = [[], []]
        for _ in range(_SPAWNS):
            for spawn, taken in zip((self._box.mcp, self._peer.mcp), times, strict=True):
                with spawn() as server:
                    taken.append(server.seconds_to_first_reply * 1000)
        self._compare("spawn to first reply", times, (3, 1))

    def _while_busy(self, server: StdioServer, idle: float) -> None:
        started = time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            collection = pool.submit(self._box.run_as_reviewer, "gc")
            time.sleep(1)  # The command is still deriving its key.
            times = self._recalls_while(server, lambda: not collection.done(), pause=0.5)
            collection.result()
        row("a whole GC", f"{time.perf_counter() - started:.0f} s", "", "")
        self._compare_busy("GC", times, idle)
        started = time.perf_counter()
        filling.store(server, list(islice(self._new, _BACKLOG)))
        row("`remember` in bulk", f"{(time.perf_counter() - started) * 1000 / _BACKLOG:.2f} ms each", "", "")
        times = self._recalls_while(server, lambda: server.call("recall", query="a")["degraded"], pause=0.3)
        self._compare_busy("a backlog", times, idle)

    def _lacks_communities(self, server: StdioServer) -> bool:
        if next(self._checks) % 20 == 19:
            self._box.raise_problems()
        return not server.call("recall", query=next(self._known).question, modes=["community"])["communities"]

    def _recalls_while(self, server: StdioServer, goes_on: Callable[[], bool], pause: float) -> list[float]:
        """Only calls after which the work was still going on count."""
        times: list[float] = []
        while True:
            taken = _times(partial(_recall, server), islice(self._known, 3))
            if not goes_on():
                return times
            times += taken
            time.sleep(pause)

    def _compare_busy(self, work: str, times: list[float], idle: float) -> None:
        if not times:
            self._report.skipped.append(f"recall during {work} at {self._size:,}, which ended too soon")
            return
        busy = median(times)
        measured = f"{busy:.1f} ms (slowest of {len(times)}: {max(times):.0f}): {busy / idle:.2f} of idle"
        self._report.target(f"`recall` during {work}", measured, "at most 3", busy <= 3 * idle)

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
        self._report.target("keeper memory", measured, "at most 700 MB", peak <= 700)


def measure(report: Report, peer: peers.Peer, size: int, keep: Path | None) -> None:
    with filling.locked_copy(size, keep) as box:
        table(f"{size:,} memories", ["what", "measured", "target", ""])
        for share, same in neighbours.agreement(box).items():
            which = "no filter" if share == 1 else f"a filter that passes {share:.0%}"
            report.target(f"HNSW's top ten, {which}", f"{same:.1%} the same", "at least 98%", same >= 0.98)
        _Trial(report, box, peer, size).run()
