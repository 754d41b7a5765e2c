import json

from tests.credentials import github_token


def test_a_transcript_is_imported_found_shown_and_forgotten(vault, cli, tmp_path):
    token, folder = github_token(), tmp_path / "transcripts"
    said = {
        "user": f"Why does the push with {token} fail?",
        "assistant": "The token lacks the workflow scope.",
    }
    lines = [
        {
            "type": role,
            "uuid": role,
            "sessionId": "abc",
            "cwd": "/gone",
            "message": {"role": role, "content": text},
        }
        for role, text in said.items()
    ]
    folder.mkdir()
    (folder / "abc.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert cli.json("import", folder, "--dry-run")["sessions"] == 1
    assert cli.json("sessions", "list")["sessions"] == []
    assert [cli.json("import", path)["sessions"] for path in (folder, folder / "abc.jsonl")] == [1, 0]
    (folder / "abc.jsonl").unlink()
    (listed,) = cli.json("sessions", "list")["sessions"]
    assert listed["source_id"] == "abc"
    assert said["assistant"] in cli("recall", "workflow scope").out
    shown = cli("sessions", "show", listed["id"]).out
    assert "person: Why does the push with [REDACTED:github_token] fail?" in shown
    assert token not in shown
    cli.json("sessions", "forget", listed["id"])
    assert cli.json("recall", "workflow scope")["sessions"] == []
