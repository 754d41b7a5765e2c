import json
import signal

import pytest

from tests.app.cli.processes import started
from tests.credentials import github_token
from tests.support import wait_for
from vault.errors import ApprovalPending, Denied

GATE = 'read -r c; echo "$c" >> seen; case $c in *please*) exit 0;; *slow*) sleep 60;; *) exit 3;; esac'


def serving(vault, cli, *options):
    return started(vault, "approvals", "serve", *cli.as_reviewer, "--json", *options, "--", "sh", "-c", GATE)


def test_the_program_decides_old_and_new_requests_across_a_lock(vault, cli):
    agent, token = vault.agent(), github_token()
    secret = agent.remember(f"Push with {token}")
    with pytest.raises(ApprovalPending):
        agent.do("reveal", id=secret, reason="please", wait_seconds=0)
    with serving(vault, cli, "--timeout", "1") as gate:
        assert token in agent.do("reveal", id=secret, reason="please")["text"]
        assert json.loads(gate.stdout.readline())["decision"] == "approved"
        with pytest.raises(Denied, match="status 3"):
            agent.do("reveal", id=secret, reason="because")
        vault.restart()
        with pytest.raises(Denied, match="did not answer within 1 s"):
            vault.agent("other").do("reveal", id=secret, reason="slow")
        gate.send_signal(signal.SIGINT)
        assert "Waiting for it to be unlocked" in gate.communicate()[1]
    assert gate.returncode == 0
    seen = (vault.folder / "projects/shop/seen").read_text()
    assert token not in seen
    assert [json.loads(line)["secret"]["id"] for line in seen.splitlines()] == [secret] * 3


def test_a_slow_decision_holds_up_nobody_and_is_left_waiting_at_the_end(vault, cli):
    secret = vault.agent().remember(f"Push with {github_token()}")
    with pytest.raises(ApprovalPending):
        vault.agent("first").do("reveal", id=secret, reason="slow", wait_seconds=0)
    with serving(vault, cli, "--timeout", "5m") as gate:
        wait_for((vault.folder / "projects/shop/seen").exists)
        assert vault.agent("second").do("reveal", id=secret, reason="please")["id"] == secret
        gate.terminate()
        gate.communicate(timeout=30)
    assert gate.returncode == 0
    assert [request["agent"] for request in vault.reviewer().do("approvals.list")["approvals"]] == ["first"]


def test_a_swapped_envelope_is_denied_without_asking_the_program(vault, cli):
    one, other = (vault.agent().remember(f"Push with {github_token()}") for _ in range(2))
    swap = "(SELECT body ->> 'envelope' FROM nodes WHERE id = ?)"
    vault.sql(f"UPDATE nodes SET body = json_set(body, '$.envelope', {swap}) WHERE id = ?", other, one)
    vault.restart()
    with serving(vault, cli), pytest.raises(Denied, match="could not approve"):
        vault.agent().do("reveal", id=one, reason="please")
    assert not (vault.folder / "projects/shop/seen").exists()
