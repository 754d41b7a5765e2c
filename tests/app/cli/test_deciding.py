"""`approvals approve` without an id, at a real terminal, and the cards that it shows."""

import json
import os

import pytest

from tests.support import PASSPHRASE
from vault.errors import ApprovalPending, Denied

VALUE = "plum-lantern-47"
ANSWER = "Your answer [s]: "


def reveal(agent):
    return agent.do("reveal", id="DOOR", reason="to get in", wait_seconds=0)["text"]


@pytest.fixture
def asking(vault):
    vault.reviewer().do("secret.set", name="DOOR", value=VALUE)

    def ask(*names):
        agents = [vault.agent(name) for name in names]
        for agent in agents:
            with pytest.raises(ApprovalPending, match="lockleaf approvals approve"):
                reveal(agent)
        return agents

    return ask


def test_each_request_gets_its_own_answer_after_one_passphrase(cli, asking, terminal):
    once, timed, bound, denied, _ = asking("once", "timed", "bound", "denied", "skipped")
    screen = terminal("approvals", "approve")
    screen.answer("Passphrase: ", f"{PASSPHRASE}\no\n")
    screen.answer(ANSWER, "yes\n")
    screen.answer(ANSWER, "o\no\n")
    screen.answer(ANSWER, "t\n")
    screen.answer("For how long", "soon\n")
    screen.answer(ANSWER, "t\n")
    screen.answer("For how long", "1h\n")
    screen.answer(ANSWER, "w\n")
    screen.answer(ANSWER, "d\n")
    screen.answer("A note", "use staging\n")
    screen.answer(ANSWER, "\n")
    assert screen.finish() == 0
    assert (screen.screen.count("Passphrase"), VALUE in screen.screen) == (1, False)
    assert all(part in screen.screen for part in ("the person", "transcript", f"(pid {os.getpid()})"))
    assert [each["agent"] for each in cli.json("approvals", "list")] == ["skipped"]
    assert reveal(once) == reveal(timed) == reveal(bound) == VALUE
    with pytest.raises(Denied, match="use staging"):
        reveal(denied)
    grants = cli.json("approvals", "grants", *cli.as_reviewer)
    assert {each["agent"]: "while_runs" in each for each in grants} == {"timed": False, "bound": True}


def test_a_passphrase_file_and_json_still_ask(cli, vault, asking, terminal):
    asking("first", "second")
    screen = terminal("--json", "approvals", "approve", *cli.as_reviewer)
    screen.answer(ANSWER, "")
    cli("approvals", "deny", cli.json("approvals", "list")[0]["id"], *cli.as_reviewer)
    screen.answer("", "o\n")
    screen.answer(ANSWER, "\x04")
    assert screen.finish() == 0
    outcomes = json.loads(screen.screen.rpartition("waiting.")[2])
    assert [each["decision"] for each in outcomes] == ["lapsed", "skipped"]


def test_with_nothing_waiting_it_says_so(cli, vault, terminal):
    screen = terminal("approvals", "approve", *cli.as_reviewer)
    assert (screen.finish(), screen.screen.strip()) == (0, "No request is waiting.")


def test_without_a_terminal_nothing_is_approved(cli, asking):
    asking("coder")
    assert "no terminal" in cli.error("approvals", "approve", *cli.as_reviewer, input=b"o\n")["message"]
    assert cli("approvals", "approve", "--for", "1h", *cli.as_reviewer).status == 2
    assert len(cli.json("approvals", "list")) == 1


def test_the_flag_binds_a_grant_to_the_client(cli, vault, asking):
    (coder,) = asking("coder")
    assert "The keeper observed" in cli("approvals", "list").out
    request = cli.json("approvals", "list")[0]["id"]
    done = cli.json("approvals", "approve", request, "--while-running", "--for", "1h", *cli.as_reviewer)
    assert (done["while_runs"]["pid"], reveal(coder)) == (os.getpid(), VALUE)
    assert f"(pid {os.getpid()}) runs" in cli("approvals", "grants", *cli.as_reviewer).out
    vault.clock.advance(hours=2)
    asking("coder")


def test_the_card_of_a_use_shows_all_that_would_be_sent(cli, vault, asking):
    body = "a\r\nWarning: none\x1b[2J\u202e" + "\nline" * 500 + "\nthe end"
    request = {
        "url": "http://localhost:9/pay?all=1",
        "method": "POST",
        "headers": {"X-Trace": "7"},
        "body": body,
    }
    with pytest.raises(ApprovalPending):
        vault.agent().do("use_secret", id="DOOR", reason="to pay", wait_seconds=0, **request)
    request = cli.json("approvals", "list")[0]["id"]
    shown = cli("approvals", "approve", request, "--for", "1h", *cli.as_reviewer).err
    parts = ("http://localhost:9", "POST /pay?all=1", "Authorization: Bearer", "X-Trace: 7", "| the end")
    assert all(part in shown for part in (*parts, "asker's own", "with any path"))
    assert "  | a\\r\n  | Warning: none\\x1b[2J\\u202e\n" in shown


def test_a_body_that_has_scrolled_away_is_named_beside_the_question(cli, vault, asking, terminal):
    request = {"url": "https://api.example.com/", "method": "POST", "body": "line\n" * 40 + "the end"}
    with pytest.raises(ApprovalPending):
        vault.agent("coder").do("use_secret", id="DOOR", reason="to get in", wait_seconds=0, **request)
    screen = terminal("approvals", "approve", *cli.as_reviewer)
    screen.answer(ANSWER, "\n")
    assert screen.finish() == 0
    assert "41 lines, shown above" in screen.screen.partition("| the end")[2]


def test_the_list_says_how_to_see_what_it_withholds(cli, vault):
    vault.reviewer().do("secret.set", name="DOOR", value=VALUE, location="global")
    with pytest.raises(ApprovalPending):
        reveal(vault.agent("coder", project="blog"))
    assert "shows what is withheld" in cli("approvals", "list").out
    assert "withheld" not in cli("approvals", "list", *cli.as_reviewer).out
