"""`make soak`: many rounds of kills, two vaults at a time. A vault that fails is kept."""

import os
import secrets
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.faults.activities import ACTIVITIES, play
from vault.indexes.embedding.model_files import fetch_model

_ROUNDS_A_VAULT = 9


def batches(rounds):
    names = list(ACTIVITIES)
    shares = Counter(names[number % len(names)] for number in range(rounds))
    for start in range(0, max(shares.values()), _ROUNDS_A_VAULT):
        for name, share in shares.items():
            if share > start:
                yield name, min(_ROUNDS_A_VAULT, share - start)


def play_batch(name, rounds, seed):
    folder = Path(tempfile.mkdtemp(prefix="lockleaf-soak-")).resolve()
    try:
        tally = play(name, folder, seed, rounds)
    except Exception:
        print(f"{name} FAILED; its vault is in {folder}\n{traceback.format_exc()}", flush=True)
        return Counter({"FAILED vaults": 1})
    shutil.rmtree(folder)
    print(f"{name}: {rounds} rounds passed", flush=True)
    return tally


def main(rounds="200", seed=None):
    seed = seed or secrets.token_hex(4)
    print(f"{rounds} rounds, SEED={seed}", flush=True)
    os.environ["LOCKLEAF_NOTIFY"] = "off"
    fetch_model()
    started, tallies = time.monotonic(), defaultdict(Counter)
    with ProcessPoolExecutor(2) as pool:
        played = [
            (name, pool.submit(play_batch, name, share, f"{seed}-{number}"))
            for number, (name, share) in enumerate(batches(int(rounds)))
        ]
    for name, batch in played:
        tallies[name] += batch.result()
    tallies["total"] = sum(tallies.values(), Counter())
    print()
    for name, tally in tallies.items():
        order = sorted(tally, key=lambda what: (what != "rounds", what))
        print(f"{name:8}{', '.join(f'{tally[what]:,} {what}' for what in order)}")
    failures = tallies["total"]["FAILED vaults"]
    print(f"{'Failed' if failures else 'Nothing lost'}, in {time.monotonic() - started:.0f} s")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
