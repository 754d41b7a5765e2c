import json
import os
import subprocess

import pytest

from app.doctor import installation
from app.hook.dialects import DIALECTS
from tests.app.connect.test_connect import read, write
from vault.home import Home

pytestmark = pytest.mark.usefixtures("user")

HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "vscode": ".copilot/hooks/lockleaf.json",
    "gemini-cli": ".gemini/settings.json",
}
PLUGIN = ".config/opencode/plugins/lockleaf.js"


def warnings():
    return " ".join(map(str, installation.clients(Home.from_environment())))


@pytest.mark.slow
@pytest.mark.parametrize("client", HOOK_FILES)
def test_what_the_release_wrote_is_upgraded_once_and_removed_whole(cli, user, release, client):
    subprocess.run([*release, "connect", client, "--hook"], env=os.environ, check=True, capture_output=True)
    events = [trigger.event for trigger in DIALECTS[client].triggers]
    assert ("only some" in warnings()) == (len(events) > 1)
    assert cli.json("connect", client)["hook"] and not cli.json("connect", client, "--hook")["changed"]
    hooks = read(user / HOOK_FILES[client])["hooks"]
    assert {event: json.dumps(listed).count(f" hook {client}") for event, listed in hooks.items()} == (
        dict.fromkeys(events, 1)
    )
    assert "only some" not in warnings()
    cli.json("connect", client, "--remove")
    assert not read(user / HOOK_FILES[client]).get("hooks")


def test_a_tool_event_is_narrowed_to_the_tools_that_touch_files(cli, user):
    cli.json("connect", "claude", "--hook")
    assert "Edit" in read(user / ".claude/settings.json")["hooks"]["PreToolUse"][0]["matcher"].split("|")


def test_what_the_person_set_in_codex_stays(cli, user):
    file = user / ".codex/config.toml"
    file.parent.mkdir()
    file.write_text(
        '[mcp_servers.lockleaf]\ncommand = "lockleaf"\nargs = ["mcp"]\n'
        'required = false\nenv_vars = ["MINE"]\n'
    )
    cli.json("connect", "codex")
    entry = read(file)["mcp_servers"]["lockleaf"]
    assert entry["required"] is False and entry["env_vars"][0] == "MINE" and "DISPLAY" in entry["env_vars"]


def test_the_plugin_comes_is_renewed_and_goes(cli, user):
    assert "lockleaf.js" in cli("connect", "opencode", "--hook", "--print").err and not list(user.iterdir())
    assert cli.json("connect", "opencode", "--hook")["hook"]
    written = (user / PLUGIN).read_text()
    assert '"hook", "opencode"]' in written and not cli.json("connect", "opencode")["changed"]
    (user / PLUGIN).write_text(written + "// older\n")
    assert "older ones" in warnings()
    cli.json("connect", "opencode")
    assert (user / PLUGIN).read_text() == written
    cli.json("connect", "opencode", "--remove")
    assert not list((user / PLUGIN).parent.iterdir())


def test_another_plugin_of_that_name_is_left_alone(cli, user):
    write(user / PLUGIN, "theirs")
    assert cli.error("connect", "opencode", "--hook")["code"] == "conflict"
    cli.json("connect", "opencode", "--remove")
    assert (user / PLUGIN).read_text() == '"theirs"'


def test_codex_is_not_trusted_for_the_person(cli, user):
    assert "/hooks" in cli("connect", "codex", "--hook").out and "/hooks" in warnings()
    assert "hooks" not in read(user / ".codex/config.toml")
    assert not cli.json("connect", "codex", "--no-hook")["untrusted"]


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({}, False),
        ({"shop": "TRUST_FOLDER"}, True),
        ({"sho": "TRUST_FOLDER"}, False),
        ({"other": "TRUST_PARENT"}, True),
        ({"": "TRUST_FOLDER", "shop": "DO_NOT_TRUST"}, False),
    ],
)
def test_the_nearest_of_gemini_s_rules_decides(cli, user, monkeypatch, rules, is_trusted):
    (user / "shop/src").mkdir(parents=True)
    monkeypatch.chdir(user / "shop/src")
    rules = {str(user / name): rule for name, rule in rules.items()}
    write(user / ".gemini/trustedFolders.json", rules)
    assert (cli.json("connect", "gemini")["untrusted"] is None) == is_trusted
    assert ("/permissions" not in warnings()) == is_trusted
    assert read(user / ".gemini/trustedFolders.json") == rules


def test_a_switch_for_all_hooks_is_named(cli, user):
    write(user / ".claude/settings.json", {"disableAllHooks": True})
    assert "`disableAllHooks` is true" in cli("connect", "claude", "--hook").out


@pytest.fixture
def unlocked(vault, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(vault.home.root))


def test_capture_takes_the_flag_and_the_passphrase_and_covers_that_client_alone(cli, user, unlocked):
    assert "passphrase" in cli.error("connect", "codex", "--capture")["message"] and not list(user.iterdir())
    assert "lockleaf capture on codex" in cli("connect", "codex", "--hook", *cli.as_reviewer).out
    cli.json("connect", "codex", "--capture", "--dry-run", *cli.as_reviewer)
    assert not cli.json("capture", "status")["clients"]
    assert cli.json("connect", "codex", "--capture", *cli.as_reviewer)["capture"]
    assert cli.json("capture", "status")["clients"] == ["codex"]
    assert "still captured" in cli("connect", "codex", "--remove").out
    assert "claude-code" in cli.error("connect", "cursor", "--capture", status=2)["message"]


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "clients"), [("y\n", ["codex"]), ("\n", [])])
def test_a_terminal_is_asked_about_capture(cli, unlocked, terminal, answer, clients):
    person = terminal("connect", "codex", "--hook", *cli.as_reviewer)
    person.answer("sessions? [y/N]", answer)
    assert person.finish() == 0
    assert cli.json("capture", "status")["clients"] == clients
