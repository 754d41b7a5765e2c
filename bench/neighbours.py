"""HNSW's top ten against an exact scan. MCP has no exact mode, so this opens the vault in this process."""

import time
from itertools import islice
from statistics import mean

import numpy as np

from bench import notes
from bench.quality import developer_notes
from bench.sandbox import Sandbox
from vault.clock import system_clock
from vault.crypto.header_file import open_keyring
from vault.crypto.keys import Passphrase
from vault.engine import Engine
from vault.home import Home
from vault.indexes.embedding.embedder import load_embedder

_SHARES = (1.0, 0.5, 0.1)
_GENERATED_QUESTIONS = 200
_TOP = 10


def agreement(box: Sandbox) -> dict[float, float]:
    """By the share of memories that a filter lets through. The vault must be locked."""
    home = Home(box.home)
    keyring = open_keyring(home, Passphrase(box.passphrase_file.read_text()), print)
    engine = Engine(home, keyring.everyday, system_clock, load_embedder)
    try:
        # What is not linked yet is scanned, which would flatter the graph.
        while (index := engine.services.indexes.semantic.vectors) is None or index.unlinked:
            if engine.services.background.problems:
                raise RuntimeError(f"the vault is not indexing: {engine.services.background.problems}")
            time.sleep(0.2)
        engine.services.background.stop()
        assert engine.services.indexes.semantic.embedder
        with engine.services.db.transaction():
            keys = np.array(engine.services.db.column("SELECT DISTINCT node FROM vectors"))
        questions = [note.question for note in islice(notes.stream("neighbours"), _GENERATED_QUESTIONS)]
        questions += [question for question, _ in developer_notes()[0].questions]
        draws = np.random.default_rng(0).random(keys.max() + 1)
        agreed: dict[float, list[float]] = {share: [] for share in _SHARES}
        for question in questions:
            query = engine.services.indexes.semantic.embedder.embed_query(question)
            cosines = index.similarities(query, keys)
            for share, results in agreed.items():
                allowed = draws < share
                exact = keys[np.argpartition(np.where(allowed[keys], -cosines, np.inf), _TOP)[:_TOP]]
                results.append(len(np.intersect1d(exact, index.search(query, _TOP, allowed)[0])) / _TOP)
    finally:
        engine.close()
    return {share: mean(results) for share, results in agreed.items()}
