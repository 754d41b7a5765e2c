"""Changes of mind that name no id, hidden among the developers' notes: is the writer told, and the reader?"""

import json
from pathlib import Path
from statistics import mean
from typing import Any

from bench.quality import developer_notes
from bench.report import Report, table
from bench.sandbox import sandbox

SETS = {"tuning set": "changes.json", "held-out set": "changes_held_out.json"}


def _shares(data: dict[str, Any]) -> dict[str, float]:
    changes, together = data["changes"], data["together"]
    with sandbox() as box, box.mcp() as server:

        def store(texts: list[str]) -> list[Any]:
            return [server.call("remember", text=text) for text in texts]

        def ask(pair: dict[str, str]) -> dict[str, Any]:
            return {one["id"]: one for one in server.call("recall", query=pair["question"])["results"]}

        olds, firsts = store([one["before"] for one in changes]), store([one["first"] for one in together])
        server.call("remember", items=list(developer_notes()[0].memories.values()))
        box.wait_until_indexed()
        news, _ = store([one["after"] for one in changes]), store([one["second"] for one in together])
        subjects = store(data["new_subjects"])
        changed = list(zip(olds, news, map(ask, changes), strict=True))
        holding = list(zip(firsts, map(ask, together), strict=True))
    return {
        "first": mean(
            [key for key in found if key in (old["id"], new["id"])][:1] == [new["id"]]
            for old, new, found in changed
        ),
        "named": mean(old["id"] in [one["id"] for one in new.get("similar", [])] for old, new, _ in changed),
        "empty": mean("similar" not in reply for reply in subjects),
        "wrong": mean("newer" in found.get(first["id"], {}) for first, found in holding),
        "marked": mean(found.get(old["id"], {}).get("newer") == new["id"] for old, new, found in changed),
        "kept": mean(list(found)[:1] == [first["id"]] for first, found in holding),
    }


def measure(report: Report) -> None:
    for name, file in SETS.items():
        shares = _shares(json.loads(Path(__file__).with_name(file).read_text(encoding="utf-8")))
        table(f"Changes of mind, {name}", ["what", "measured", "target", ""])
        for what, key, target, is_met in (
            ("the newer fact comes before the older", "first", "85%", shares["first"] >= 0.85),
            ("`similar` names the older", "named", "85%", shares["named"] >= 0.85),
            ("`similar` is empty for a new subject", "empty", "50%", shares["empty"] >= 0.5),
            ("a fact that still holds is marked `newer`", "wrong", "under 15%", shares["wrong"] < 0.15),
        ):
            report.target(f"{what} ({name})", f"{shares[key]:.0%}", target, is_met)
        print(f"\nA changed fact is marked `newer`: {shares['marked']:.0%}")
        print(f"A fact that still holds is the first result for its question: {shares['kept']:.0%}")
