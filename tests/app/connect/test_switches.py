"""Entries that a client won't start, and the command that an entry names."""

import sys
from pathlib import Path

import pytest

from app.doctor.installation import clients
from tests.app.connect.test_connect import read, write
from vault.home import Home

pytestmark = pytest.mark.usefixtures("user")

ENTRY = {"command": "lockleaf", "args": ["mcp"]}
GEMINI = ".gemini/settings.json"
OPENCODE = ".config/opencode/opencode.json"


def assert_off(cli, client, setting):
    for _ in range(2):
        done = cli.json("connect", client)
        assert not done["connected"]
        assert "switched off" in done["summary"] and setting in done["summary"]
    assert "switched off" in cli("connect").out
    [result] = clients(Home.from_environment())
    assert "switched off" in str(result) and setting in str(result)


@pytest.mark.parametrize(
    ("client", "file", "values", "setting"),
    [
        ("cursor", ".cursor/mcp.json", {"mcpServers": {"lockleaf": ENTRY | {"disabled": True}}}, "disabled"),
        ("opencode", OPENCODE, {"mcp": {"lockleaf": {"enabled": False}}}, "enabled"),
        ("opencode", OPENCODE, {"tools": {"lockleaf_*": False}}, "tools"),
        ("gemini", GEMINI, {"mcp": {"excluded": ["Lockleaf"]}}, "mcp.excluded"),
        ("gemini", GEMINI, {"mcp": {"allowed": ["other"]}}, "mcp.allowed"),
        ("gemini", ".gemini/mcp-server-enablement.json", {"lockleaf": {"enabled": False}}, "enablement"),
        ("vscode", ".config/Code/User/settings.json", {"chat.mcp.access": "none"}, "chat.mcp.access"),
    ],
)
def test_an_entry_that_is_off_is_said_to_be(cli, user, client, file, values, setting):
    write(user / file, values)
    assert_off(cli, client, setting)


def test_codex_is_off_until_the_person_switches_it_on(cli, user):
    (file := user / ".codex/config.toml").parent.mkdir()
    file.write_text('[mcp_servers.lockleaf]\ncommand = "lockleaf"\nargs = ["mcp"]\nenabled = false\n')
    assert_off(cli, "codex", "`enabled` is false")
    file.write_text(file.read_text().replace("false", "true"))
    assert cli.json("connect", "codex")["connected"]


def test_claude_code_is_off_in_one_project(cli, user, monkeypatch):
    write(user / ".claude.json", {"projects": {str(Path.cwd()): {"disabledMcpServers": ["lockleaf"]}}})
    assert_off(cli, "claude", "disabledMcpServers")
    monkeypatch.chdir(user)
    assert cli.json("connect", "claude")["connected"]


@pytest.mark.parametrize("linked", ["bin/lockleaf", "bin"])
def test_the_link_on_the_path_is_written_and_not_the_versions_folder(cli, user, monkeypatch, linked):
    for folder in ("1.0/bin", "other"):
        (user / folder).mkdir(parents=True)
        (user / folder / "lockleaf").touch(0o755)
    (link := user / "current" / linked).parent.mkdir(parents=True)
    link.symlink_to(user / "1.0" / linked)
    monkeypatch.setattr(sys, "executable", str(user / "1.0/bin/python"))
    monkeypatch.setenv("PATH", f"{user}/other:{user}/1.0/bin:{user}/current/bin")
    cli.json("connect", "claude", "--hook")
    command = str(user / "current/bin/lockleaf")
    assert read(user / ".claude.json")["mcpServers"]["lockleaf"]["command"] == command
    assert f"{command} hook" in (user / ".claude/settings.json").read_text()
