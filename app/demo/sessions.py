"""The shop's coding sessions. Claude Code's are transcripts for capture to find, the others are imported."""
# ruff: noqa: E501

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from app.demo.notes import CLAUDE, CODEX, GEMINI, made_up
from app.demo.source import HOOKS

OTHER_PROJECT = "orchard-mobile"


class Talk(NamedTuple):
    days_ago: float
    client: str
    id: str
    prompt: str
    changed: str
    answer: str
    project: str | None = None
    """If it is not the shop."""
    output: str = "ok"
    """Of the tests that it ran."""


def talks() -> list[Talk]:
    """The credential is new at every call."""
    return [
        Talk(3.1, CODEX, "coupon-cap", "A coupon can make the cart total negative. Cap the discount.",
             "src/cart/totals.py", "The discount now stops at the cart's total, **before VAT**. I added a test."),
        Talk(1.3, GEMINI, "offline-cart", "Keep the cart when the phone is offline.", "app/cart/store.ts",
             "Changes now queue in SQLite, and are replayed once the phone is back online.", OTHER_PROJECT),
        Talk(0.7, CLAUDE, "release-script", "Why does the release script fail to push the tag?",
             "scripts/release.sh", "It ran with `set -x`, and so printed its token. I removed that; rotate the token.",
             output=f"+ export GITHUB_TOKEN={'ghp'}_{made_up(36)}\nerror: failed to push some refs"),
        Talk(0.035, CLAUDE, "double-payment", "Payment webhooks marked an order as paid twice. Fix handle_payment.",
             HOOKS, "Webhooks can arrive twice.\n\n- `record_event` now stores each event's id\n"
             "- a repeated event is ignored\n\nThe signature is still not checked."),
    ]  # fmt: skip


def write_transcript(talk: Talk, file: Path, project: Path, at: datetime) -> None:
    """In Claude Code's format."""

    def tool(name: str, given: dict[str, str], output: str) -> list[tuple[str, Any]]:
        return [
            ("assistant", [{"type": "tool_use", "id": f"{talk.id}-{name}", "name": name, "input": given}]),
            ("user", [{"type": "tool_result", "tool_use_id": f"{talk.id}-{name}", "content": output}]),
        ]

    turns = [
        ("user", talk.prompt),
        *tool("Bash", {"command": "make check"}, talk.output),
        *tool("Edit", {"file_path": str(project / talk.changed)}, "The file has been updated."),
        ("assistant", talk.answer),
    ]
    lines = (
        {
            "type": role,
            "sessionId": talk.id,
            "uuid": f"{talk.id}-{turn}",
            "parentUuid": f"{talk.id}-{turn - 1}" if turn else None,
            "timestamp": (at + timedelta(minutes=turn)).isoformat(),
            "cwd": str(project),
            "gitBranch": "main",
            "message": {"role": role, "content": content},
        }
        for turn, (role, content) in enumerate(turns)
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def record(talk: Talk, project: Path, at: datetime) -> dict[str, Any]:
    said = (("person", talk.prompt), ("agent", talk.answer))
    return {
        "client": talk.client,
        "source_id": talk.id,
        "folder": str(project),
        "branch": "main",
        "title": talk.prompt,
        "passages": [
            {"key": f"{talk.id}-{who}", "at": at.isoformat(), "speaker": who, "text": text}
            for who, text in said
        ],
        "files_changed": [talk.changed],
    }
