"""Gives each of the app's lists some rows, in a vault that already holds memories."""

import json
import secrets
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench import findings, notes
from bench.sandbox import Sandbox

_ROWS = 20
_REQUESTS = 5
"""As many as one agent may have open."""
_FILES = 100


def add_released_kinds(box: Sandbox) -> None:
    """What the release has too: a review, recalls, and requests that wait."""
    nodes, edges = findings.review(range(_FILES))
    with box.mcp("--tools", "memory,cortivex") as server:
        server.call("cortivex_knowledge", action="create", graph_id="review", max_nodes=1000, max_edges=1000)
        server.call("cortivex_knowledge", action="add", graph_id="review", nodes=nodes, edges=edges)
        for note in notes.stored(_ROWS):
            server.call("recall", query=note.text)
        for number in range(_REQUESTS):
            secret = server.call(
                "remember", text=secrets.token_hex(16), level="secret", title=f"Key {number}"
            )
            if "approval_pending" not in server.refusal(
                "reveal", id=secret["id"], reason="deploy", wait_seconds=0
            ):
                raise RuntimeError("a request for a secret did not wait")


def add_later_kinds(box: Sandbox, sessions: int) -> None:
    """Rules, named secrets, projects, and sessions that each change one file."""
    with box.mcp() as server:
        for number in range(_ROWS):
            server.call("remember", text=f"Run check {number} before you push.", always=True)
    for number in range(_REQUESTS):
        box.run("secret", "set", f"KEY_{number}", stdin=secrets.token_hex(16))
        box.in_project(f"project-{number}").run("remember", f"Project {number} deploys on Fridays.")
    (transcripts := box.home.parent / "transcripts").mkdir()
    for number, note in enumerate(notes.stored(sessions)):
        _write_session(transcripts, box.folder, number, note.text)
    box.run("import", str(transcripts))


def _write_session(transcripts: Path, folder: Path, number: int, text: str) -> None:
    session, at = str(uuid.UUID(int=number)), datetime.now(UTC) - timedelta(minutes=number)
    edit = {"file_path": str(folder / f"src/part{number % 50}/file{number}.ts")}
    turns = [
        ("user", f"Look into this: {text}"),
        ("assistant", [{"type": "tool_use", "id": "1", "name": "Edit", "input": edit}]),
        ("user", [{"type": "tool_result", "tool_use_id": "1", "content": "done"}]),
        ("assistant", [{"type": "text", "text": f"I changed file {number}, and its tests pass."}]),
    ]
    shared = {"sessionId": session, "cwd": str(folder), "timestamp": at.isoformat()}
    lines = [
        json.dumps(shared | {"type": role, "uuid": str(uuid.uuid4()), "message": {"content": content}})
        for role, content in turns
    ]
    (transcripts / f"{session}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
