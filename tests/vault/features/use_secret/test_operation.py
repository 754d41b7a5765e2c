"""`use_secret` from the request to the reply, through a keeper and a server on loopback."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from functools import partial

import pytest

from tests.credentials import github_token
from tests.http_servers import echo, ok, serving, stall
from tests.support import wait_for
from vault import limits
from vault.errors import ApprovalPending, Denied, Invalid, Limit, Unavailable
from vault.features.use_secret import handler
from vault.model.approvals import LOOPBACK_NOTICE
from vault.operations.use_secret import UseSecretRequest

HOUR = timedelta(hours=1)


@pytest.fixture
def token():
    return github_token()


@pytest.fixture
def secret(vault, token):
    return vault.agent("writer").remember(f"The release bot pushes with {token}.")


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda answer=ok: servers.enter_context(serving(answer))


def use(agent, secret, url, **arguments):
    return agent.do("use_secret", id=secret, url=url, **{"wait_seconds": 0} | arguments)


def ask(agent, secret, url, **arguments):
    with pytest.raises(ApprovalPending, match="Human approval required"):
        use(agent, secret, url, **arguments)


def approved(vault, secret, url, duration=None, **arguments):
    agent = vault.agent()
    ask(agent, secret, url, **arguments)
    vault.reviewer().approve_next(duration)
    return agent


def used(vault, secret, url, **arguments):
    return use(approved(vault, secret, url, **arguments), secret, url, **arguments)


def audited(vault, event):
    return [json.loads(row[0]) for row in vault.sql("SELECT details FROM audit WHERE event = ?", event)]


def waiting(caller):
    return caller.do("approvals.list")["approvals"]


def test_the_server_gets_the_value_and_an_echo_gives_none_back(vault, secret, token, serve):
    server = serve(echo)
    reply = used(vault, secret, f"{server.url}/v1/items?page=zebra", method="post", body={"name": "yak"})
    (sent,) = server.requests
    assert (sent.headers["Authorization"], sent.body) == (f"Bearer {token}", b'{"name": "yak"}')
    assert json.loads(reply["body"])["headers"]["Authorization"] == "Bearer [MASKED:secret]"
    assert reply.keys() == {"status", "headers", "body", "truncated"}
    (entry,) = audited(vault, "used")
    assert [entry[key] for key in ("method", "origin", "path", "status")] == [
        *("POST", server.url, "/v1/items", 200)
    ]
    assert not any(word in vault.dump() for word in (token[4:].lower(), "zebra", "yak"))


def test_only_the_person_and_the_asker_see_the_request_and_nothing_in_it_is_masked(vault, secret, serve):
    server, agent, body = serve(), vault.agent(), f"password: {github_token()}"
    ask(agent, secret, f"{server.url}/zebra?a=1", method="PUT", headers={"X-Team": "yak"}, body=body)
    (card,) = waiting(vault.reviewer())
    assert (card["kind"], card["origin"], card["notices"]) == ("use", server.url, [LOOPBACK_NOTICE])
    assert [card["request"][key] for key in ("path", "headers", "body")] == [
        *("/zebra?a=1", ["X-Team: yak"], body)
    ]
    assert waiting(agent)[0]["request"] == card["request"]
    (namesake,) = waiting(vault.agent())
    assert "request" not in namesake and namesake["origin"] == server.url
    assert not server.requests


@pytest.mark.parametrize(
    "change",
    [{"path": "/b?x=1"}, {"path": "/a?x=2"}, {"body": "2"}, {"headers": {"A": "b"}}, {"auth": "K: {secret}"}],
)
def test_approving_once_covers_the_request_that_was_shown_once(vault, secret, serve, change):
    server, shown = serve(), {"method": "POST", "body": "1"}
    agent = approved(vault, secret, url := f"{server.url}/a?x=1", **shown)
    other = shown | change
    ask(agent, secret, server.url + other.pop("path", "/a?x=1"), **other)
    ask(vault.agent(), secret, url, **shown)
    assert use(agent, secret, url, **shown)["status"] == 200
    ask(agent, secret, url, **shown)
    assert len(server.requests) == 1


def test_two_calls_at_once_do_not_share_one_approval(vault, secret, serve):
    server, reviewer = serve(), vault.reviewer()
    twins = [vault.agent(ticket="one-ticket-for-both-calls") for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(use, twin, secret, server.url, wait_seconds=60) for twin in twins]
        first = reviewer.approve_next()
        (second,) = wait_for(lambda: waiting(reviewer))
        assert second["id"] != first["id"]
        reviewer.do("approvals.deny", id=second["id"])
        assert {type(call.exception()) for call in calls} == {Denied, type(None)}
    assert len(server.requests) == 1


def test_a_grant_covers_its_origin_header_methods_and_asker_alone(vault, secret, serve):
    vault.set_policy("supervisor: {max_open_requests: 20}")
    server, other = serve(), serve()
    agent = approved(vault, secret, server.url, HOUR)
    assert vault.reviewer().do("approvals.grants")["grants"][0]["request"]["grant_methods"] == ["GET", "HEAD"]
    use(vault.agent(), secret, f"{server.url}/elsewhere")
    use(agent, secret, server.url, method="HEAD")
    for change in ({"method": "POST"}, {"method": "DELETE"}, {"auth": "X-Key: {secret}"}):
        ask(agent, secret, server.url, **change)
    ask(agent, secret, other.url)
    ask(vault.agent("other"), secret, server.url)
    with pytest.raises(ApprovalPending):
        agent.do("reveal", id=secret, reason="r", wait_seconds=0)
    with pytest.raises(ApprovalPending):
        agent.do("lend", ids=[secret], command=[server.url], wait_seconds=0)
    vault.clock.advance(hours=2)
    ask(agent, secret, server.url)
    assert (len(server.requests), other.requests) == (2, [])


@pytest.mark.parametrize("way", ["reveal", "lend"])
def test_a_grant_to_read_or_run_covers_no_request(vault, secret, serve, way):
    agent = vault.agent()
    arguments = {"id": secret} if way == "reveal" else {"ids": [secret], "command": ["true"]}
    with pytest.raises(ApprovalPending):
        agent.do(way, **arguments, reason="r", wait_seconds=0)
    vault.reviewer().approve_next(HOUR)
    ask(agent, secret, serve().url)


def test_the_supervisor_refuses_before_anyone_is_asked(vault, secret, serve):
    vault.set_policy("supervisor: {rules: [{level: secret, action: deny, reason: not here}]}")
    with pytest.raises(Denied, match="not here"):
        use(vault.agent(), secret, serve().url)
    assert not waiting(vault.reviewer())


def test_a_bound_host_refuses_another_without_asking(vault, token, serve):
    bound, other, reviewer = serve(echo), serve(), vault.reviewer()
    reviewer.do("secret.set", name="BOT", value=token, host=f"127.0.0.1:{bound.port}")
    with pytest.raises(Denied, match="bound to 127.0.0.1"):
        use(vault.agent(), "BOT", other.url)
    assert not waiting(reviewer) and audited(vault, "denied")[0]["origin"] == other.url
    assert "[MASKED:BOT]" in used(vault, "BOT", bound.url)["body"]
    with pytest.raises(ApprovalPending):
        vault.agent().do("reveal", id="BOT", reason="r", wait_seconds=0)
    assert any("bound to 127.0.0.1" in notice for notice in waiting(reviewer)[0]["notices"])


def test_the_envelope_has_the_last_word_on_the_host(vault, token, serve, monkeypatch):
    bound, other = serve(), serve()
    vault.reviewer().do("secret.set", name="BOT", value=token, host=f"127.0.0.1:{bound.port}")
    find = handler.find_secret
    monkeypatch.setattr(handler, "find_secret", lambda *given: find(*given).model_copy(update={"host": None}))
    with pytest.raises(Denied, match="bound to"):
        used(vault, "BOT", other.url)
    assert not other.requests


def test_two_credentials_are_refused_and_a_plain_secret_is_used_whole(vault, token, serve):
    server, agent = serve(), vault.agent()
    mixed = agent.remember(f"Push with {token}, charge with sk_" + f"live_{github_token()[4:]}")
    with pytest.raises(Invalid, match="2 different credentials"):
        use(agent, mixed, server.url)
    with pytest.raises(Invalid, match="2 different credentials") as refusal:
        used(vault, agent.remember(f"Push with {token} or {github_token()}"), server.url)
    assert token[4:10] not in str(refusal.value) and not server.requests
    used(
        vault,
        agent.remember("plain words", level="secret", title="Door"),
        server.url,
        auth="Authorization: Basic u:{secret}",
    )
    assert (
        server.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'u:plain words').decode()}"
    )


def test_a_readable_memory_is_no_way_out_of_the_sandbox_unasked(vault, serve):
    server = serve()
    assert used(vault, vault.agent().remember("sandbox"), server.url)["status"] == 200
    assert server.requests[0].headers["Authorization"] == "Bearer sandbox"


def test_a_redirect_is_given_back_and_not_followed(vault, secret, token, serve):
    target = serve()
    server = serve(lambda asked: asked.reply("", {"Location": f"{target.url}/?key={token}"}, 307))
    reply = used(vault, secret, server.url)
    assert reply["status"] == 307 and token[4:] not in json.dumps(reply) and not target.requests


@pytest.mark.parametrize("fields", [{}, {"pin": 48213957}, {"note": 'password: "Tulip-' + '8841-gate"\nok'}])
def test_a_new_credential_is_masked_and_json_stays_json(vault, secret, serve, fields):
    new = github_token()
    server = serve(lambda asked: asked.reply(json.dumps({"token": new, "to": "ann@fastmail.com", **fields})))
    body = used(vault, secret, server.url)["body"]
    assert not any(part in body for part in (new[4:], "48213957", "8841-gate"))
    assert json.loads(body)["to"] == "ann@fastmail.com"


def test_a_stalling_server_holds_nobody_up_not_even_a_lock(vault, secret, serve):
    server = serve(stall)
    agent = approved(vault, secret, server.url)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(use, agent, secret, server.url)
        wait_for(lambda: server.requests)
        assert vault.agent("other").remember("Written meanwhile") and not stalled.done()
        vault.keeper.stop()
        wait_for(lambda: not vault._thread.is_alive())
        assert not stalled.done()
        server.stopping.set()
        assert "may have been carried out" in str(stalled.exception())
    vault.restart()
    assert audited(vault, "use_started")[0]["origin"] == server.url


def test_failures_are_audited(vault, secret, serve, monkeypatch):
    monkeypatch.setattr(handler, "send", partial(handler.send, seconds=0.3))
    with pytest.raises(Limit, match="did not answer"):
        used(vault, secret, f"{serve(stall).url}/slow")
    with pytest.raises(Unavailable, match="hung up"):
        used(vault, secret, f"{serve(lambda _: None).url}/rude")
    failures = [(entry["path"], entry["error"]) for entry in audited(vault, "use_failed")]
    assert failures == [("/slow", "limit"), ("/rude", "unavailable")]


def test_the_wait_and_the_request_fit_a_clients_minute():
    wait = UseSecretRequest.model_fields["wait_seconds"].default
    assert wait + limits.HTTP_SECONDS + limits.HTTP_MASKING_SECONDS < 60
