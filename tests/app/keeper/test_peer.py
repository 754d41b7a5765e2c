"""Which program asks, and grants that are bound to it. The clients are real processes."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from app.keeper.peer import Peer
from app.keeper.process_names import Role, describe
from tests.credentials import github_token
from tests.support import LOCKLEAF, make_project, wait_for
from vault.errors import ApprovalPending, Invalid

pytestmark = pytest.mark.slow

CLIENT = """
import subprocess, sys
for line in sys.stdin:
    done = subprocess.run(line.strip() + "; true", shell=True, capture_output=True, text=True)
    print(done.stdout.strip(), flush=True)
"""


class Client:
    """Stands in for a coding client: it runs each command through a shell."""

    def __init__(self, script, folder):
        script.write_text(CLIENT)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(
            [sys.executable, script, "--key", "plum-lantern"], cwd=folder, **pipes
        )

    def run(self, *arguments):
        print(shlex.join([LOCKLEAF, "--json", *arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def reveal(self, secret):
        reply = self.run("reveal", secret, "--reason", "to deploy", "--wait-seconds", "0")
        return reply.get("text") or reply["error"]["code"]


@pytest.fixture
def start(vault):
    clients = []

    def start(name="claude"):
        clients.append(Client(vault.folder / name, make_project(vault.folder, "shop")))
        return clients[-1]

    yield start
    for client in clients:
        with client.process:
            client.process.kill()


@pytest.fixture
def secret(vault):
    return vault.agent().remember("open sesame", level="secret", title="The door")


def waiting(client):
    return client.do("approvals.list")["approvals"]


def bind(reviewer, request):
    reviewer.approve(request["id"], reviewer.examine(request["id"])[1], None, while_client_runs=True)


def test_the_program_is_observed_and_its_folder_kept_from_other_projects(vault, start):
    secret = vault.agent().remember("open sesame", level="secret", title="The door", location="global")
    client = start()
    client.reveal(secret)
    program = waiting(vault.reviewer())[0]["program"]
    assert program["name"] == "lockleaf reveal"
    assert program["client"] == {"pid": client.process.pid, "name": "claude"} == program["parents"][1]
    assert program["folder"] == str(make_project(vault.folder, "shop"))
    assert "plum-lantern" not in str(program)
    assert waiting(vault.agent())[0]["program"] == program
    for elsewhere in ("blog", None):
        assert waiting(vault.agent(project=elsewhere))[0]["program"]["folder"] == "(withheld)"


def test_a_grant_covers_one_client_and_ends_with_it(vault, start, secret):
    first, namesake, reviewer = start(), start(), vault.reviewer()
    assert first.reveal(secret) == namesake.reveal(secret) == "approval_pending"
    own, other = waiting(reviewer)
    bind(reviewer, own)
    assert [each["id"] for each in waiting(reviewer)] == [other["id"]]
    vault.clock.advance(days=1)
    assert (first.reveal(secret), namesake.reveal(secret)) == ("open sesame", "approval_pending")
    assert reviewer.do("approvals.grants")["grants"][0]["while_runs"]["pid"] == first.process.pid
    periods = [past["period"] for past in reviewer.do("approvals.history")["requests"]]
    assert f"while claude (pid {first.process.pid}) runs" in periods

    bind(reviewer, waiting(reviewer)[0])
    first.process.kill()  # Not reaped: a zombie has ended too.
    grants = vault.services.governance.approvals
    wait_for(lambda: len(grants.grants) == 1)
    assert reviewer.do("audit", limit=1)["entries"][0]["event"] == "grant_ended"
    assert namesake.reveal(secret) == "open sesame"
    reviewer.do("approvals.revoke", id=reviewer.do("approvals.grants")["grants"][0]["id"])
    assert namesake.reveal(secret) == "approval_pending"


def test_nothing_is_bound_to_a_client_that_has_ended(vault, start, secret):
    client, reviewer = start(), vault.reviewer()
    client.reveal(secret)
    client.process.kill()
    client.process.wait()
    with pytest.raises(Invalid, match="no running client"):
        bind(reviewer, waiting(reviewer)[0])
    assert waiting(reviewer)[0]["program"]["client"] is None


@pytest.mark.parametrize(("name", "shared"), [("tmux", True), ("systemd", None)])
def test_a_multiplexer_is_marked_and_init_is_never_a_client(vault, start, secret, name, shared):
    start(name).reveal(secret)
    client = waiting(vault.reviewer())[0]["program"]["client"]
    assert (client and client["shared"]) is shared


def test_a_held_write_keeps_its_program_and_its_grant_is_bound(vault, start):
    vault.set_policy("global_writes: ask")
    client, write = start(), ("remember", "--location", "global")
    assert "error" in client.run(*write, "Prefers tabs")
    vault.restart()
    reviewer = vault.reviewer()
    program = waiting(reviewer)[0]["program"]
    assert (program["name"], program["client"]) == ("lockleaf remember", None)
    client.run(*write, "Prefers short lines")
    bind(reviewer, waiting(reviewer)[1])
    assert "id" in client.run(*write, "Prefers dark themes")
    with pytest.raises(ApprovalPending):
        vault.agent("cli").remember("Prefers light themes", location="global")


def test_only_an_approval_has_the_peer_looked_at(vault, secret, monkeypatch):
    looks = []
    monkeypatch.setattr(Peer, "observe", lambda _: looks.append(1))
    agent = vault.agent()
    agent.remember("Prefers tabs", location="global")
    agent.texts("door")
    assert not looks
    with pytest.raises(ApprovalPending):
        agent.do("reveal", id=secret, reason="to deploy", wait_seconds=0)
    assert (looks, waiting(agent)[0]["program"]) == ([1], None)


def test_a_later_process_with_the_same_pid_is_not_taken_for_the_peer(vault, secret, monkeypatch):
    agent = vault.agent()
    monkeypatch.setattr("psutil.Process._get_ident", lambda process: (process.pid, 1.0))
    with pytest.raises(ApprovalPending):
        agent.do("reveal", id=secret, reason="to deploy", wait_seconds=0)
    assert waiting(agent)[0]["program"] is None


@pytest.mark.parametrize(
    ("title", "executable", "line", "name", "role"),
    [
        (
            "lockleaf",
            "/bin/python3.12",
            "/bin/python bin/lockleaf mcp --agent KEY",
            "lockleaf mcp",
            Role.WRAPPER,
        ),
        ("MainThread", "/bin/node", "node --token KEY bin/codex.js", "codex", Role.PROGRAM),
        ("node", "/bin/node", "node node_modules/@a/claude-code/cli.js", "claude", Role.PROGRAM),
        ("2.1.3", "/versions/2.1.3", "claude --key KEY", "claude", Role.PROGRAM),
        ("python3", "/bin/python3", "python3 -c KEY bin/codex.js", "python3", Role.PROGRAM),
        ("python3", "/bin/python3", "python3 -m aider.main KEY", "aider", Role.PROGRAM),
        ("npm exec KEY", "/bin/node", "", "npm", Role.WRAPPER),
        ("deploy.sh", "/bin/bash", "bash deploy.sh KEY", "deploy.sh", Role.WRAPPER),
        ("tmux: server", "/bin/tmux", "tmux", "tmux", Role.HOST),
        ("gnome-terminal-server", "", "", "gnome-terminal-server", Role.HOST),
        ("", "", "", "unknown", Role.SYSTEM),
        (os.fsdecode(b"a\xff"), "", "", "a\ufffd", Role.PROGRAM),
    ],
)
def test_a_process_is_named_without_its_arguments(tmp_path, title, executable, line, name, role):
    for script in ("bin/lockleaf", "bin/codex.js", "node_modules/@a/claude-code/cli.js"):
        (tmp_path / script).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / script).touch()
    title, line = (text.replace("KEY", github_token()) for text in (title, line))
    assert describe(title, executable, line.split(), str(tmp_path)) == (name, role)
