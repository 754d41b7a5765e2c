"""Leiden. `leidenalg` holds the GIL while it runs, so all but small graphs go to a child process.

A graph is rows of three integers: two vertices and a weight. The child gets nothing else.
"""

import os
import select
import signal
import subprocess
import sys
import threading
from array import array
from math import sqrt

import lockleaf_launcher
from vault.errors import Unavailable

_SEED = 7
_MOST_LINKS_IN_PROCESS = 3000
_INTEGER_BYTES = 4
_SIZE_BYTES = 8
_NICENESS = 10
# Plain modularity gives a large store a few huge communities, so the resolution rises past this size.
_VERTICES_AT_PLAIN_RESOLUTION = 200


def partition(links: bytes, stopping: threading.Event) -> bytes | None:
    """Each vertex's community, or None if the keeper is stopping."""
    if len(links) <= _MOST_LINKS_IN_PROCESS * 3 * _INTEGER_BYTES:
        return _membership(links)
    with subprocess.Popen(
        [sys.executable, "-P", lockleaf_launcher.__file__, lockleaf_launcher.PARTITION_FLAG],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as child:
        assert child.stdin and child.stdout
        child.stdin.writelines([len(links).to_bytes(_SIZE_BYTES), links])
        child.stdin.flush()
        while not select.select([child.stdout], [], [], 0.1)[0]:
            if stopping.is_set():
                return None
        answer = child.stdout.read()
    if len(answer) <= _SIZE_BYTES or int.from_bytes(answer[:_SIZE_BYTES]) != len(answer) - _SIZE_BYTES:
        raise Unavailable("the process that finds communities ended early; the machine may be out of memory")
    return answer[_SIZE_BYTES:]


def main() -> None:
    """The child. It forks, because a thread could not watch the keeper while Leiden holds the GIL."""
    keeper = sys.stdin.buffer
    links = keeper.read(int.from_bytes(keeper.read(_SIZE_BYTES)))
    if worker := os.fork():
        os.close(sys.stdout.fileno())
        keeper.read()  # Returns when the keeper has its answer, gives up or dies.
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
        os._exit(0)
    os.nice(_NICENESS)
    answer = _membership(links)
    sys.stdout.buffer.writelines([len(answer).to_bytes(_SIZE_BYTES), answer])
    sys.stdout.buffer.flush()
    os._exit(0)


def _membership(links: bytes) -> bytes:
    import igraph
    import leidenalg

    numbers = array("i", links)
    graph = igraph.Graph(edges=zip(numbers[0::3], numbers[1::3], strict=True))
    graph.es["weight"] = numbers[2::3].tolist()
    graph.simplify(combine_edges="sum")
    found = leidenalg.find_partition(
        graph,
        leidenalg.RBConfigurationVertexPartition,
        weights="weight",
        resolution_parameter=sqrt(max(graph.vcount() / _VERTICES_AT_PLAIN_RESOLUTION, 1)),
        seed=_SEED,
    )
    return array("i", found.membership).tobytes()
