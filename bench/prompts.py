"""The prompt hook: does it give what bears on a prompt, and nothing otherwise?"""

import json
import tarfile
from pathlib import Path
from statistics import mean
from typing import Any

from app.client.connection import Client
from bench.quality import developer_notes
from bench.report import Report, table
from bench.sandbox import Sandbox, sandbox
from bench.sessions import CREDIT
from vault.formats.checkout import find_checkout
from vault.home import Home
from vault.model.caller import Identity
from vault.operations.injection import HOOK, HookRequest

SETS = {
    "first tuning set": "prompts.json",
    "second tuning set": "prompts_second.json",
    "held-out set": "prompts_held_out.json",
}


def measure(report: Report, sessions: Path | None) -> None:
    def target(what: str, share: float, least: float) -> None:
        report.target(what, f"{share:.0%}", f"{least:.0%}", share >= least)

    sets = {name: _read(Path(__file__).with_name(file)) for name, file in SETS.items()}
    table("Prompts", ["what", "measured", "target", ""])
    with sandbox() as box:
        with box.mcp() as server:
            server.call("remember", items=list(developer_notes()[0].memories.values()), location="global")
        for name, data in sets.items():
            project = box.in_project(name)
            with project.mcp() as server:
                ids = [server.call("remember", text=pair["memory"])["id"] for pair in data["bearing"]]
            box.wait_until_indexed()
            given = _given(project, [pair["prompt"] for pair in data["bearing"]])
            target(f"the memory is given ({name})", mean(map(list.__contains__, given, ids)), 0.7)
            target(f"an unrelated prompt gets nothing ({name})", _silent(project, data), 0.9)
        for name, data in sets.items():
            # No target: one of the notes may well bear on such a prompt.
            given = _given(box, [pair["prompt"] for pair in data["bearing"]])
            print(f"Without its memory, a prompt gets nothing ({name}): {mean(not ids for ids in given):.0%}")
        if sessions is None:
            report.skipped.append("past sessions in prompts; name the data with SESSIONS=DIR")
            return
        with tarfile.open(sessions / "transcripts.tar.xz") as archive:
            archive.extractall(box.folder, filter="data")
        box.run("import", str(box.folder / "sessions"))
        box.wait_until_indexed()
        for name, data in sets.items():
            target(f"it gets nothing, among 300 sessions ({name})", _silent(box, data), 0.9)
        listed = box.run("sessions", "list", "--limit", "1000")["sessions"]
        source = {one["id"]: one["source_id"][:8] for one in listed}
        queries = _read(sessions / "queries.json")
        named = (
            any(source.get(one) in [right[:8] for right in query["sessions"]] for one in ids)
            for query, ids in zip(queries, _given(box, [query["query"] for query in queries]), strict=True)
        )
        target("the right session is named", mean(named), 0.6)
    print(f"\n{CREDIT}")


def _read(file: Path) -> Any:
    return json.loads(file.read_text(encoding="utf-8"))


def _silent(box: Sandbox, data: dict[str, Any]) -> float:
    return mean(not ids for ids in _given(box, data["unrelated"]))


def _given(box: Sandbox, prompts: list[str]) -> list[list[str]]:
    """For each prompt as the first of a session, the ids that the hook's request is answered with."""
    with Client(Home(box.home), Identity(agent="bench", checkout=find_checkout(box.folder))) as keeper:
        return [keeper.call(HOOK, HookRequest(moment="prompt", prompt=prompt)).ids for prompt in prompts]
