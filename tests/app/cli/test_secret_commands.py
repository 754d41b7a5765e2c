"""Asking for a secret and deciding, from the command line."""

import json
import signal

import pytest

from tests.app.cli.processes import started
from tests.support import PASSPHRASE, wait_for

SECRET = "plum\tlantern\x1b47"
TITLE = "The safe's combination"


@pytest.fixture
def secret(vault):
    return vault.agent().remember(SECRET, level="secret", title=TITLE)


def asking(secret, *more):
    return ("reveal", secret, "--reason", "open the safe", "--wait-seconds", 0, *more)


def ask(cli, secret):
    """The ticket, and the request's id."""
    error = cli.error(*asking(secret))
    assert error["code"] == "approval_pending"
    assert f"--ticket {error['ticket']}" in error["message"]
    return error["ticket"], cli.json("approvals", "list")[0]["id"]


def test_an_approval_belongs_to_the_ticket(cli, secret):
    recalled = cli("recall", "combination").out
    assert ("sealed" in recalled, "lantern" in recalled) == (True, False)
    ticket, request = ask(cli, secret)
    assert all(part in cli("approvals", "list").out for part in (request, TITLE, "open the safe", "shop"))

    assert "no terminal" in cli.error("approvals", "approve", request)["message"]
    approved = cli("approvals", "approve", request, *cli.as_reviewer)
    assert (approved.status, approved.out) == (0, "Approved once.\n")
    assert all(part in approved.err.partition("Verified")[2] for part in (secret, TITLE))

    assert cli.error(*asking(secret))["code"] == "approval_pending"
    assert cli(*asking(secret, "--ticket", ticket)).out == SECRET
    entries = cli.json("audit", *cli.as_reviewer)
    assert len({entry["event"] for entry in entries if entry["memory"] == secret}) >= 3
    assert cli.json("audit", "--limit", 1, *cli.as_reviewer) == entries[-1:]
    log = cli("audit", *cli.as_reviewer).out
    assert (secret in log, "lantern" in log) == (True, False)


def test_an_approval_for_a_time_needs_no_ticket_and_ends(cli, vault, secret):
    _, request = ask(cli, secret)
    assert cli.json("approvals", "approve", request, "--for", "15m", *cli.as_reviewer)["for"] == "15m"
    assert cli.json(*asking(secret))["text"] == SECRET
    assert cli.error(*asking(secret, "--agent", "another"))["code"] == "approval_pending"
    vault.clock.advance(minutes=16)
    assert cli.error(*asking(secret))["code"] == "approval_pending"


def test_a_denial_reaches_the_caller_with_its_note(cli, secret):
    ticket, request = ask(cli, secret)
    cli.json("approvals", "deny", request, "--note", "use the spare key", *cli.as_reviewer)
    error = cli.error(*asking(secret, "--ticket", ticket))
    assert error["code"] == "denied"
    assert "use the spare key" in error["message"]
    assert cli.json("approvals", "list") == []


def test_call_takes_a_ticket_too(cli, vault, secret):
    call = ("call", "reveal", json.dumps({"id": secret, "reason": "open the safe", "wait_seconds": 0}))
    ticket = cli.error(*call)["ticket"]
    vault.reviewer().approve_next()
    assert cli.json(*call, "--ticket", ticket)["text"] == SECRET


def test_the_passphrase_opens_a_secret_at_once_and_is_audited(cli, secret):
    before = len(cli.json("audit", *cli.as_reviewer))
    assert cli.json("reveal", secret, *cli.as_reviewer) == {"id": secret, "text": SECRET, "title": TITLE}
    assert secret in [entry["memory"] for entry in cli.json("audit", *cli.as_reviewer)[before:]]


@pytest.mark.parametrize(("keys", "status", "waiting"), [("\n", 1, 1), ("y\n", 0, 0)])
def test_on_a_terminal_only_a_yes_typed_after_the_question_approves(
    cli, secret, terminal, keys, status, waiting
):
    _, request = ask(cli, secret)
    screen = terminal("approvals", "approve", request)
    screen.answer("Passphrase: ", f"{PASSPHRASE}\ny\n")
    screen.answer("Approve once? [y/N] ", keys)
    assert screen.finish() == status
    assert TITLE in screen.screen
    assert len(cli.json("approvals", "list")) == waiting


def test_ctrl_c_while_waiting_gives_the_ticket(cli, vault, secret, terminal):
    screen = terminal("reveal", secret, "--reason", "open the safe")
    wait_for(lambda: cli.json("approvals", "list"))
    screen.answer("Asking", "\x03")
    assert screen.finish() == 1
    vault.reviewer().approve_next()
    assert cli.json(*asking(secret, "--ticket", screen.screen.split()[-1]))["text"] == SECRET


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_command_is_marked_as_gone_and_one_that_gave_its_ticket_is_not(vault, cli, secret, end):
    with started(vault, "reveal", secret, "--reason", "open the safe") as asker:
        [request] = wait_for(lambda: cli.json("approvals", "list"))
        asker.send_signal(end)
        is_gone = "--ticket" not in asker.communicate()[1]
    assert is_gone == (end == signal.SIGKILL)
    wait_for(
        lambda: (
            not vault.services.presence.is_connected(vault.services.governance.approvals.pending()[0].asker)
        )
    )
    assert ("has gone" in cli("approvals", "list").out) == is_gone
    assert ("has gone" in cli("approvals", "approve", request["id"], *cli.as_reviewer).out) == is_gone


def test_reverting_a_secret_asks_for_the_passphrase(vault, cli, terminal, secret):
    new = vault.agent().remember("pear", level="secret", title="Another", supersedes=secret)
    assert cli.error("revert", new)["code"] == "denied"
    person = terminal("revert", new)
    person.answer("Passphrase", PASSPHRASE + "\n")
    assert person.finish() == 0
    assert vault.agent().texts() == [TITLE]
