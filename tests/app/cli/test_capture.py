"""`capture` and `leaks` as a person runs them, in a home folder of the test's own."""

import json

from tests.app.connect.homes import use_home
from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.features.capture.writing import say, transcript


def test_from_consent_to_off(monkeypatch, tmp_path, request):
    user = use_home(tmp_path / "user", monkeypatch)
    machine, token = request.getfixturevalue("machine"), github_token()
    machine.init()
    moved = {"CLAUDE_CONFIG_DIR": str(tmp_path / "moved")}
    file = say(tmp_path / "moved", "one", machine.project, f"Deploy with {token}")
    say(user / ".claude", "unnamed", machine.project, "In a folder that nobody named")

    assert machine.run("capture", "on", env=moved).returncode != 0
    assert machine.run("leaks", env=moved).returncode != 0
    listed = machine.run("leaks", *machine.as_reviewer, env=moved).stdout
    assert f"{file}:1" in listed
    assert token not in listed
    assert set(machine.json("leaks", *machine.as_reviewer, env=moved)[0]) == {
        *("kind", "file", "line", "session", "at")
    }

    assert machine.json("capture", "on", *machine.as_reviewer, env=moved)["clients"] == ["claude-code"]
    state = wait_for(lambda: not (state := machine.json("capture", "status"))["pending"] and state)
    assert state["sessions"] == 1
    (user / ".codex").mkdir()
    excluding = machine.json("capture", "on", "--exclude", user, *machine.as_reviewer)
    assert excluding["folders"] == [str(tmp_path / "moved/projects")]

    transcript(tmp_path / "moved", "new").write_text((json.dumps({"kind": "utterance"}) + "\n") * 12)
    wait_for(lambda: "format" in machine.run("status").stdout)
    doctor = machine.run("doctor")
    assert (doctor.returncode, doctor.stdout.count("format has")) == (1, 1)

    assert "keeps 1 session" in machine.run("capture", "off").stdout
    assert "turned off" in machine.run("status").stdout
    assert "turned off" in machine.run("doctor").stdout
