import json
import os
import tomllib

import pytest

from app.admin.surroundings import SURROUNDINGS
from app.connect import places
from app.connect.launch import installed_command

pytestmark = pytest.mark.usefixtures("user")

(COMMAND,) = installed_command()
PLAIN = {"command": COMMAND, "args": ["mcp", "--replies", "brief"]}
TYPED = {"type": "stdio", **PLAIN}


def read(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())


def write(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values))


@pytest.mark.parametrize(
    ("spelling", "file", "key", "entry"),
    [
        ("Claude Code", ".claude.json", "mcpServers", TYPED | {"alwaysLoad": True}),
        ("claude_desktop", ".config/Claude/claude_desktop_config.json", "mcpServers", PLAIN),
        (
            "codex",
            ".codex/config.toml",
            "mcp_servers",
            PLAIN | {"required": True, "env_vars": [*SURROUNDINGS]},
        ),
        ("Cursor", ".cursor/mcp.json", "mcpServers", TYPED),
        ("vs-code", ".config/Code/User/mcp.json", "servers", TYPED),
        ("gemini", ".gemini/settings.json", "mcpServers", PLAIN),
        (
            "OpenCode",
            ".config/opencode/opencode.json",
            "mcp",
            {"type": "local", "command": [COMMAND, "mcp", "--replies", "brief"]},
        ),
    ],
)
def test_each_client_gets_its_own_shape(cli, user, monkeypatch, spelling, file, key, entry):
    home = os.environ["LOCKLEAF_HOME"]
    printed = cli("connect", spelling, "--print").out
    assert cli.json("connect", spelling, "--dry-run")["changes"] and not list(user.iterdir())
    cli.json("connect", *spelling.split())
    variables = {"environment" if key == "mcp" else "env": {"LOCKLEAF_HOME": home}}
    assert read(user / file) == {key: {"lockleaf": entry | variables}}
    assert printed == (user / file).read_text()
    assert [each["file"] for each in cli.json("connect") if each["connected"]] == [str(user / file)]
    assert "Nothing to change" in cli("connect", spelling).out
    monkeypatch.setenv("LOCKLEAF_HOME", str(user / ".local/share/lockleaf"))
    cli.json("connect", spelling)
    assert read(user / file) == {key: {"lockleaf": entry}}


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("codex", "CODEX_HOME", "moved/config.toml"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        ("code", "XDG_CONFIG_HOME", "moved/Code/User/mcp.json"),
        ("opencode", "OPENCODE_CONFIG", "moved"),
        ("opencode", "OPENCODE_CONFIG_DIR", "moved/opencode.json"),
    ],
)
def test_a_moved_folder_is_followed(cli, user, monkeypatch, client, variable, file):
    monkeypatch.setenv(variable, "~/moved")
    assert cli.json("connect", client)["file"] == str(user / file) and (user / file).is_file()


def test_macos(cli, user, monkeypatch):
    monkeypatch.setattr(places, "is_macos", lambda: True)
    assert cli.json("connect", "vscode")["file"] == f"{user}/Library/Application Support/Code/User/mcp.json"


def test_under_wsl_claude_desktop_reaches_in_from_windows(cli, user, monkeypatch):
    folder = user / "Packages/Claude_x/LocalCache/Roaming/Claude"
    folder.mkdir(parents=True)
    for program, script in {
        "cmd.exe": r"printf 'C\0:\0'",
        "wslpath": f'[ "$2" = C: ] && echo "{user}"',
    }.items():
        (user / program).write_text(f"#!/bin/sh\n{script}\n")
        (user / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(user))
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    cli.json("connect", "claude-desktop")
    home = f"LOCKLEAF_HOME={os.environ['LOCKLEAF_HOME']}"
    assert read(folder / "claude_desktop_config.json")["mcpServers"]["lockleaf"] == {
        "command": "wsl.exe",
        "args": ["-d", "Ubuntu", "--exec", "/usr/bin/env", home, COMMAND, "mcp", "--replies", "brief"],
    }
    assert not cli.json("connect", "claude-desktop")["changed"]
    assert cli.json("connect", "vscode")["file"] == f"{user}/.vscode-server/data/User/mcp.json"


def test_an_old_entry_is_mended_keeps_its_extras_and_shows_no_credential(cli, user):
    old = {"command": "lockleaf", "args": ["mcp", "--agent", "a", "--tools=cortex"], "env": {"K": "hunter2"}}
    other = {"command": "gh", "args": ["hunter2"]}
    write(user / ".cursor/mcp.json", {"mcpServers": {"gh": other, "notes": old}})
    done = cli("connect", "cursor")
    assert f'+      "command": "{COMMAND}"' in done.out and "hunter2" not in done.out + done.err
    servers = read(user / ".cursor/mcp.json")["mcpServers"]
    assert list(servers) == ["gh", "notes"] and servers["gh"] == other
    assert (servers["notes"]["args"], servers["notes"]["env"]["K"]) == (
        [*old["args"], "--replies", "brief"],
        "hunter2",
    )
    assert cli.error("connect", "cursor", "--name", "gh")["code"] == "conflict"


@pytest.mark.parametrize(
    ("before", "after"), [([], ["--replies", "brief"]), (["--replies=full"], ["--replies=full"])]
)
def test_connecting_again_makes_replies_brief_unless_the_person_chose(cli, user, before, after):
    file = user / ".cursor/mcp.json"
    write(file, {"mcpServers": {"lockleaf": {"command": COMMAND, "args": ["mcp", *before]}}})
    for _ in range(2):
        assert [each["client"] for each in cli.json("connect") if each["connected"]] == ["cursor"]
        cli.json("connect", "cursor")
        assert read(file)["mcpServers"]["lockleaf"]["args"] == ["mcp", *after]


def test_another_memory_server_is_noticed_and_can_be_replaced(cli, user):
    memory = {
        "command": "npx",
        "args": ["@modelcontextprotocol/server-memory"],
        "env": {"MEMORY_FILE_PATH": "/a b.jsonl"},
    }
    graph = {"command": "npx", "args": ["mcp-knowledge-graph", "--memory-path", "/g"]}
    write(user / ".claude.json", {"mcpServers": {"memory": memory, "graph": graph}})
    out = cli("connect", "claude").out
    for advice in ("import '/a b.jsonl'", "--tools memory,server-memory", "import /g", "--tools memory,aim"):
        assert advice in out
    assert cli.json("connect", "claude", "--name", "memory")["tools"] == ["memory", "server-memory"]
    assert list(read(user / ".claude.json")["mcpServers"]) == ["graph", "memory"]


@pytest.mark.parametrize(
    ("client", "file", "event"),
    [
        ("claude", ".claude/settings.json", "SessionStart"),
        ("codex", ".codex/hooks.json", "SessionStart"),
        ("cursor", ".cursor/hooks.json", "sessionStart"),
        ("vscode", ".copilot/hooks/lockleaf.json", "SessionStart"),
        ("gemini", ".gemini/settings.json", "SessionStart"),
    ],
)
def test_the_hook_comes_once_and_goes_beside_other_hooks(cli, user, client, file, event):
    theirs = {"version": 1, "hooks": {event: [{"hooks": [{"command": "echo it's"}]}]}}
    write(user / file, theirs)
    assert not cli.json("connect", client)["hook"]
    assert cli.json("connect", client, "--hook")["hook"]
    assert not cli.json("connect", client, "--hook")["changed"] and not cli.json("connect", client)["changed"]
    assert len(read(user / file)["hooks"][event]) == 2
    assert cli.json("connect", client, "--no-hook")["connected"]
    assert read(user / file)["hooks"] == theirs["hooks"]
    cli.json("connect", client, "--hook")
    cli.json("connect", client, "--remove")
    assert (user / file).read_text() == json.dumps(theirs)


def test_a_broken_hook_file_stops_only_the_hook(cli, user):
    (user / ".claude").mkdir()
    (user / ".claude/settings.json").write_text("{")
    assert cli.error("connect", "claude", "--hook")["code"] == "invalid"
    assert not (user / ".claude.json").exists()
    assert "hooks were left alone" in cli("connect", "claude").out
    assert not cli.json("connect", "claude", "--remove")["connected"]


def test_wrong_usage(cli, user):
    assert "claude-code" in cli.error("connect", "emacs", status=2)["message"]
    assert "cortex" in cli.error("connect", "codex", "--tools", "nope", status=2)["message"]
    assert "Name a client" in cli.error("connect", "--remove", status=2)["message"]
    assert "no hooks" in cli.error("connect", "claude-desktop", "--hook")["message"]
    assert not cli.json("connect", "codex", "--remove")["changed"] and not list(user.iterdir())


def test_a_terminal_is_asked_about_the_hook(user, terminal):
    person = terminal("connect", "cursor")
    person.answer("through hooks? [y/N]", "y\n")
    assert person.finish() == 0
    hooks = read(user / ".cursor/hooks.json")
    assert hooks["version"] == 1 and hooks["hooks"]["sessionStart"][0]["command"].endswith("hook cursor")
