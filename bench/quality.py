"""Recall@10 on LoCoMo and on developers' notes, mode by mode, beside the peer."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench import peer as peers
from bench.report import Report, row, table
from bench.sandbox import sandbox
from bench.stdio import StdioServer

# What docs/reference/benchmarks.md states. LoCoMo's holds for the conversations named there.
RECORDED = {"LoCoMo": 0.834, "developers' notes": 0.9}

_MERGED = "and communities (the default)"
_ALONE = {"keyword alone": ["keyword"], "meaning alone": ["semantic"]}
_MODES = {
    **_ALONE,
    "keyword and meaning": ["keyword", "semantic"],
    "and the graph": ["keyword", "semantic", "graph"],
    _MERGED: [],
}


@dataclass(frozen=True)
class Corpus:
    """One context: `remember`'s arguments by id, and questions with the ids that answer them."""

    context: str
    memories: dict[str, dict[str, Any]]
    questions: list[tuple[str, set[str]]]


def developer_notes() -> tuple[Corpus, list[str]]:
    """Also gives queries that none of the notes answers."""
    data = json.loads(Path(__file__).with_name("developer_notes.json").read_text(encoding="utf-8"))
    memories = {note.pop("id"): note for note in data["notes"]}
    questions = [(each["question"], set(each["evidence"])) for each in data["questions"]]
    return Corpus("notes", memories, questions), data["unrelated"]


def _store(server: StdioServer, corpus: Corpus) -> None:
    for name, memory in corpus.memories.items():
        server.call("remember", **memory, metadata={"id": name}, context=corpus.context)


def _share(found: list[str], evidence: set[str]) -> float:
    return len(evidence.intersection(found[:10])) / len(evidence)


def _score(server: StdioServer, corpora: list[Corpus], modes: list[str]) -> float:
    settings = {"modes": modes} if modes else {}
    shares = []
    for corpus in corpora:
        for question, evidence in corpus.questions:
            results = server.call("recall", query=question, context=corpus.context, **settings)["results"]
            shares.append(_share([result.get("metadata", {}).get("id") for result in results], evidence))
    return mean(shares)


def _peer_score(peer: peers.Peer, corpora: list[Corpus]) -> float:
    shares = []
    for corpus in corpora:
        peer.hold((name, memory["text"]) for name, memory in corpus.memories.items())
        with peer.mcp() as server:
            shares += [_share(peers.search(server, asked), evidence) for asked, evidence in corpus.questions]
    return mean(shares)


def measure(report: Report, peer: peers.Peer, locomo: list[Corpus]) -> None:
    notes, unrelated = developer_notes()
    sets = ({"LoCoMo": locomo} if locomo else {}) | {"developers' notes": [notes]}
    scores: dict[str, dict[str, float]] = {}
    with sandbox() as box, box.mcp() as server:
        for corpus in (*locomo, notes):
            _store(server, corpus)
        box.wait_until_settled()
        # The default goes first, while no memory has been read yet.
        for label in reversed(_MODES):
            scores[label] = {name: _score(server, corpora, _MODES[label]) for name, corpora in sets.items()}
        replies = [server.call("recall", query=query, context=notes.context) for query in unrelated]
    table("Recall@10", ["modes", *sets])
    row(peers.PACKAGE, *(f"{_peer_score(peer, corpora):.3f}" for corpora in sets.values()))
    for label in _MODES:
        row(label, *(f"{score:.3f}" for score in scores[label].values()))
    empty = sum(not reply["results"] for reply in replies)
    print(f"\nUnrelated queries with an empty reply: {empty} of {len(unrelated)}")
    for name, merged in scores[_MERGED].items():
        report.require(f"Recall@10 on {name}", merged, RECORDED[name], "the recorded figure")
        for label in _ALONE:
            report.require(f"Recall@10 on {name}", merged, scores[label][name], label)
