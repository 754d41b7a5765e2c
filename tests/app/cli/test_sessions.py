import json

import pytest

from tests.credentials import github_token
from tests.support import PASSPHRASE
from tests.vault.features.capture.writing import say
from tests.vault.features.sessions.records import capture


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


@pytest.mark.parametrize(("answer", "left"), [("y", 0), ("n", 1)])
def test_a_purge_offers_to_erase_the_sessions_that_quote_the_memory(vault, terminal, answer, left):
    memory = vault.agent().remember("The merger with Northwind closes in June.")
    session = capture(vault, given=[memory])
    person = terminal("purge", memory)
    person.answer("assphrase", f"{PASSPHRASE}\n")
    person.answer("for good?", "y\n")
    person.answer(f"{session.id}. Erase those too?", f"{answer}\n")
    assert person.finish() == 0
    assert len(vault.agent().do("sessions.list")["sessions"]) == left


def test_forgetting_sessions_takes_no_memory(vault, cli):
    memory = cli.json("remember", "Staging listens on port 8443")["id"]
    assert "is a memory" in cli("sessions", "forget", memory).err
    assert "8443" in cli("recall", "staging").out


def test_an_import_of_transcripts_alone_counts_only_sessions(vault, cli, tmp_path):
    say(tmp_path / "client", "one", tmp_path / "projects" / "shop", "Why does the push fail?")
    assert cli("import", tmp_path / "client" / "projects").out == "Imported 1 session; 0 already known.\n"
