"""`lockleaf secret use`."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.credentials import github_token
from tests.http_servers import echo, serving, stall
from tests.support import wait_for


@pytest.fixture
def api():
    with serving(echo) as server:
        yield server


@pytest.fixture
def token(vault):
    vault.reviewer().do("secret.set", name="BOT", value=(token := github_token()))
    return token


def test_a_ticket_collects_the_approval_and_the_body_goes_to_stdout(cli, vault, api, token):
    use = ("secret", "use", "BOT", api.url, "-H", "X-Team: yak", "--wait-seconds", 0)
    ticket = cli.error(*use)["ticket"]
    vault.reviewer().approve_next()
    done = cli(*use, "--ticket", ticket)
    assert (done.status, done.err) == (0, "HTTP 200\n")
    headers = json.loads(done.out)["headers"]
    assert (headers["Authorization"], headers["X-Team"]) == ("Bearer [MASKED:BOT]", "yak")
    assert api.requests[0].headers["Authorization"] == f"Bearer {token}"


def test_a_body_comes_from_a_flag_a_file_or_stdin(cli, vault, api, token, tmp_path):
    use = ("secret", "use", "BOT", api.url, "--method", "PUT", "--wait-seconds", 0)
    cli.error(*use)
    vault.reviewer().approve_next(timedelta(hours=1))
    (file := tmp_path / "body").write_text("é\r\n", encoding="utf-8-sig", newline="")
    assert cli.json(*use, "--body", "a").keys() == {"status", "headers", "body", "truncated"}
    cli.json(*use, "--body-file", file)
    cli.json(*use, "--body-file", "-", input=b"c")
    assert [request.body.decode() for request in api.requests] == ["a", "é\r\n", "c"]

    file.write_bytes(b"\x89PNG\xff")
    assert "not UTF-8" in cli.error(*use, "--body-file", file)["message"]
    assert "can't be read" in cli.error(*use, "--body-file", tmp_path / "gone")["message"]
    assert "Name: value" in cli(*use, "-H", "nonsense").err


@pytest.mark.slow
def test_locking_ends_a_real_keeper_in_the_middle_of_a_request(machine):
    machine.init()
    machine.json("secret", "set", "BOT", input=github_token())
    with serving(stall) as server, ThreadPoolExecutor() as pool:
        using = pool.submit(machine.run, "secret", "use", "BOT", server.url)
        (request,) = wait_for(lambda: machine.json("approvals", "list"))
        machine.json("approvals", "approve", request["id"], *machine.as_reviewer)
        wait_for(lambda: server.requests)
        machine.json("lock")
        assert using.result().stderr.startswith("locked: ")
        assert "may have been carried out" in using.result().stderr
