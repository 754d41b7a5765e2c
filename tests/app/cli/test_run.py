from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.cli.processes import started
from tests.credentials import aws_key, github_token
from tests.support import wait_for


def waiting(vault):
    return vault.reviewer().do("approvals.list")["approvals"]


def test_the_command_gets_the_credential_and_its_output_does_not(vault):
    token = github_token()
    secret = vault.agent().remember(f"Push with {token} on Fridays")
    script = 'printf %s "$T" > got; cat; echo "out $T"; echo "err $T" >&2; exit 7'
    with started(vault, "run", "--env", f"T={secret}", "--", "sh", "-c", script) as process:
        request = vault.reviewer().approve_next()
        assert process.communicate("in\n") == ("in\nout [MASKED:T]\n", "err [MASKED:T]\n")
    assert (process.returncode, request["kind"], request["command"][:2]) == (7, "run", ["sh", "-c"])
    assert (vault.folder / "projects/shop/got").read_text() == token


def test_a_signal_reaches_the_command(vault):
    secret = vault.agent().remember(f"Push with {github_token()}")
    with started(vault, "run", "--env", f"T={secret}", "sh", "-c", "echo up.; exec sleep 60") as process:
        vault.reviewer().approve_next()
        assert process.stdout.readline() == "up.\n"
        process.terminate()
        assert process.wait() == 143


def test_an_early_approval_keeps_until_the_late_one_is_in(vault, cli):
    one = vault.agent().remember(f"Push with {github_token()}")
    other = vault.agent().remember("open sesame", level="secret", title="The door")
    line = ["--env", f"A={one}", "--env", f"B={other}", "--wait-seconds", 0, "sh", "-c", 'echo "$A $B ${#B}"']
    ticket = cli.error("run", *line)["ticket"]
    assert len(waiting(vault)) == 2
    vault.reviewer().approve_next()
    assert cli.error("run", "--ticket", ticket, *line)["code"] == "approval_pending"
    assert len(waiting(vault)) == 1
    vault.reviewer().approve_next()
    done = cli.json("run", "--ticket", ticket, *line)
    assert done == {"status": 0, "stdout": "[MASKED:A] [MASKED:B] 11\n", "stderr": ""}
    assert cli.error("run", "--ticket", ticket, *line)["code"] == "approval_pending"


def test_an_approval_does_not_lapse_while_its_command_waits_for_another(vault):
    agent, tokens = vault.agent(), [github_token(), github_token()]
    ids = [agent.remember(f"Push with {token}") for token in tokens]
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(agent.do, "lend", ids=ids, command=["true"])
        wait_for(lambda: len(waiting(vault)) == 2)
        entry = vault.services.governance.approvals.entries[vault.reviewer().approve_next()["id"]]
        for _ in range(2):
            vault.clock.advance(minutes=4)
            wait_for(lambda: (entry.answer.until - vault.clock()).seconds == 300)
        vault.reviewer().approve_next()
        assert reply.result()["values"] == dict(zip(ids, tokens, strict=True))


def test_one_denial_stops_the_command(vault, cli):
    ids = [vault.agent().remember(f"Push with {github_token()}") for _ in range(2)]
    line = ["--env", f"A={ids[0]}", "--env", f"B={ids[1]}", "--wait-seconds", 0, "touch", "ran"]
    ticket = cli.error("run", *line)["ticket"]
    vault.reviewer().do("approvals.deny", id=waiting(vault)[1]["id"])
    assert cli.error("run", "--ticket", ticket, *line)["message"] == "Access denied by human approval"
    assert not (vault.folder / "projects/shop/ran").exists()


def test_several_credentials_are_an_error_with_a_remedy(vault, cli):
    secret = vault.agent().remember(f"Push with {github_token()}", metadata={"aws": aws_key()})
    line = ["--env", f"A={secret}", "--wait-seconds", 0, "true"]
    ticket = cli.error("run", *line)["ticket"]
    vault.reviewer().approve_next()
    assert "2 different credentials" in cli.error("run", "--ticket", ticket, *line)["message"]


@pytest.mark.parametrize(
    ("rest", "status", "said"),
    [
        (["no-such-program"], 1, "not found"),
        (["--env", "B=gone", "true"], 1, "no memory has that id"),
        (["--env", "1=x", "true"], 2, "variable's name"),
        (["--env", "A=x", "true"], 2, "twice"),
    ],
)
def test_a_mistake_is_reported_before_anyone_is_asked(vault, cli, rest, status, said):
    secret = vault.agent().remember(f"Push with {github_token()}")
    assert said in cli.error("run", "--env", f"A={secret}", *rest, status=status)["message"]
    assert waiting(vault) == []
