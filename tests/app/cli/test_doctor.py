import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.admin import control, saved_key
from tests.support import LOCKLEAF


@pytest.fixture
def doctor(cli, tmp_path, monkeypatch, model):
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", str(model))
    monkeypatch.setenv("PATH", str(Path(LOCKLEAF).parent))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "person")
    for name in [
        name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "GEMINI", "OPENCODE", "WSL"))
    ]:
        monkeypatch.delenv(name)

    def faults():
        done = cli("doctor", "--json")
        report = json.loads(done.out)
        assert done.status == (0 if report["ok"] else 1)
        found = (check for check in report["checks"] if check["status"] != "ok")
        return {check["name"]: f"{check['status']}: {check['detail']} {check['remedy']}" for check in found}

    return faults


def test_with_no_vault_it_points_to_init_and_creates_nothing(doctor, tmp_path):
    assert "lockleaf init" in doctor()["header"]
    assert not (tmp_path / "home").exists()


def test_a_sound_set_up_passes_until_its_clients_program_is_gone(doctor, vault, tmp_path):
    assert doctor().keys() == {"clients"}
    settings = tmp_path / "person" / ".cursor" / "mcp.json"
    settings.parent.mkdir(parents=True)
    for command, expected in ((LOCKLEAF, set()), (str(tmp_path / "gone" / "lockleaf"), {"clients"})):
        settings.write_text(json.dumps({"mcpServers": {"lockleaf": {"command": command, "args": ["mcp"]}}}))
        assert (found := doctor()).keys() == expected
    assert "lockleaf connect cursor" in found["clients"]


def test_each_fault_of_a_locked_vault_has_its_remedy(keychain, doctor, vault, tmp_path, monkeypatch):
    vault.stop()
    assert "lockleaf unlock" in doctor()["keeper"]
    saved_key.remember(vault.home, vault.keyring.everyday, pytest.fail)
    keychain.write_text("{}")
    vault.home.root.chmod(0o755)
    vault.home.header.write_text("{")
    (tmp_path / ".stfolder").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", str(tmp_path))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2**20))
    monkeypatch.chdir(tmp_path)
    remedies = {
        "path": "to PATH",
        "folder": "chmod 700",
        "sync": "move the vault",
        "disk": "Make room",
        "header": "mends it",
        "model": "model fetch",
        "project": "--project",
        "keychain": "unlock --remember",
    }
    found = doctor()
    assert {name: found.get(name) for name in remedies if remedies[name] not in found.get(name, "")} == {}
    vault.home.spare_header.write_text("{")
    assert "from a backup" in doctor()["header"]
    assert not control.is_unlocked(vault.home)


def test_an_older_keeper_and_its_failures_are_reported(doctor, cli, vault, monkeypatch):
    monkeypatch.setattr("app.keeper.session.versions", SimpleNamespace(RUNNING="0.0.1"))
    vault.services.background.problems["snapshot"] = "No space left on device"
    found = doctor()
    assert "older" in found["keeper"] and "No space left" in found["background"]
    assert "older" in cli("recall").err
