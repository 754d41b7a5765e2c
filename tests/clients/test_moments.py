"""A real client runs the hook when a file is first read, and when a subagent starts."""

import pytest

from tests.clients.desk import COMMANDS
from tests.clients.model import call, say


def reading(client, file):
    return {
        "claude-code": call("Read", file_path=file),
        "codex": call("exec_command", cmd=f"cat {file}", login=False),
        "gemini-cli": call("read_file", file_path=file),
        "opencode": call("read", filePath=file),
    }[client]


@pytest.mark.parametrize("client", COMMANDS)
def test_a_file_brings_what_is_known_of_it(desk, client):
    file = desk.project / "prices.py"
    file.write_text("VAT = 19\n")
    desk.json("connect", client, "--hook")
    desk.trust(client)
    notes = iter(["whole cents", "no floats", "integer maths"])

    def is_given():
        # Stored during the session, so that the briefing hasn't given it.
        note = next(notes)
        script = [call("remember", text=f"prices.py uses {note}"), reading(client, str(file)), say("Done.")]
        exchange = desk.talk(client, "go on", *script)
        return exchange.sent(2).count(note) > exchange.sent(1).count(note)

    # On a busy machine the hook gives up before the keeper answers, as it should.
    assert any(is_given() for _ in range(3))


@pytest.mark.parametrize(
    ("client", "tool", "kind"), [("claude-code", "Agent", "general-purpose"), ("opencode", "task", "general")]
)
def test_a_subagent_gets_the_rules(desk, client, tool, kind):
    desk.json("remember", "Never push to main", "--always", *desk.as_reviewer)
    desk.json("connect", client, "--hook")
    delegating = call(tool, description="look", prompt="Look around", subagent_type=kind)
    exchange = desk.talk(client, "ask a helper", delegating, say("Seen."), say("Done."))
    sent = map(exchange.sent, range(len(exchange.turns)))
    assert "Never push to main" in next(turn for turn in sent if "ask a helper" not in turn)
