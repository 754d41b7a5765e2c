import json

import pytest

from tests import credentials
from tests.transcripts import ClaudeCode
from tests.vault.formats.transcripts.reading import MEMORY, record_of, said
from vault.formats.transcripts import Follower
from vault.text.detection import CustomRule, Detector

PLAIN = "marmalade sky"
"""No rule would find it."""
REVEALED = {"id": MEMORY, "text": PLAIN}


def test_values_are_masked_where_they_stand(session):
    token, address = credentials.github_token(), credentials.email_address()
    record = record_of(session.person(f"Push with {token} and tell {address} today").home)
    assert said(record) == ["Push with [REDACTED:github_token] and tell [REDACTED:email_address] today"]
    assert [(leak.kind, leak.file) for leak in record.leaks] == [("github_token", str(session.file))]


def test_a_credential_in_a_subagents_output_is_masked_in_all_that_came_before(session):
    value, follower = credentials.password(), Follower(Detector())
    session.person(f"Try {value} there").shell(f"./check {value}").edit(f"notes/{value}.txt")
    before = record_of(session.home, follower)
    assert value in before.title
    session.subagent().shell("cat .env", f"DB_PASSWORD={value}")
    record = record_of(session.home, follower)
    assert value not in record.model_dump_json()
    assert (record.title, record.files_changed) == (
        "Try [REDACTED:password] there",
        ["notes/[REDACTED:password].txt"],
    )
    assert {passage.key for passage in before.passages} < {passage.key for passage in record.passages}


def test_a_leak_has_its_line_and_time(tmp_path):
    session = ClaudeCode(tmp_path).person("Look").shell("env", f"KEY={credentials.aws_key()}")
    (leak,) = record_of(tmp_path).leaks
    assert (leak.line, leak.at) == (3, session.at)


def test_the_policys_patterns_count(tmp_path):
    ClaudeCode(tmp_path).person("Use ACME-1234 there")
    follower = Follower(Detector([CustomRule("acme", r"ACME-\d+", "credential")]))
    assert said(record_of(tmp_path, follower)) == ["Use [REDACTED:acme] there"]


@pytest.mark.parametrize(
    ("tool", "arguments", "reply"),
    [
        ("remember", {"text": PLAIN, "level": "secret", "title": "Door"}, {"id": MEMORY}),
        ("remember", {"items": json.dumps([{"text": PLAIN}]), "level": "Secret"}, "invalid: give a title"),
        ("remember", {"items": [{"text": PLAIN, "level": "secret"}, {"text": "Opened"}]}, {}),
        ("remember", {"text": PLAIN}, {"id": MEMORY, "level": "secret"}),
        ("reveal", {"id": MEMORY}, REVEALED),
        ("memory_search", {}, {"results": [REVEALED | {"level": "secret"}, {"text": "Opened"}]}),
    ],
)
def test_a_secret_that_passed_through_a_tool_is_masked(session, tool, arguments, reply):
    session.person(f"It is {PLAIN}").mcp(tool, arguments, reply, server="my-notes").agent(
        f"Opened by {PLAIN}."
    )
    assert said(record_of(session.home)) == ["It is [REDACTED:secret]", "Opened by [REDACTED:secret]."]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"lockleaf remember '{PLAIN}' --level secret --title Opened", ""),
        (f'lockleaf remember --title Opened --level=secret "{PLAIN}"', ""),
        ("lockleaf remember marmalade\\ sky --level secret", ""),
        (f"echo -n {PLAIN} | lockleaf secret set DOOR", ""),
        (f"printf '%s' '{PLAIN}' | ~/bin/lockleaf remember - --level secret", ""),
        (f"printf '%s\\n%s\\n' '{PLAIN}' second | lockleaf secret set DOOR", ""),
        (f"printf 'first\\n{PLAIN}\\n' | lockleaf secret set DOOR --host door.example", ""),
        (f"lockleaf secret set DOOR <<<$'{PLAIN}\\r\\n'", ""),
        (f"""bash -c "echo '{PLAIN}' | lockleaf secret set DOOR" """, ""),
        (f"lockleaf secret set DOOR '{PLAIN}'", ""),
        (f"cat <<END | lockleaf secret set DOOR\n{PLAIN}\nEND", ""),
        (f"lockleaf secret set DOOR <<< '{PLAIN}'", ""),
        (f"lockleaf secret set DOOR <<'END'\n{PLAIN}\nEND", ""),
        (f"""lockleaf call remember '{{"text": "{PLAIN}", "level": "secret"}}'""", ""),
        (f"lockleaf reveal {MEMORY} --reason door", f"{PLAIN}\n"),
        (f"cd x && lockleaf reveal {MEMORY} --json", json.dumps(REVEALED, indent=2)),
    ],
)
def test_a_secret_that_passed_through_a_shell_is_masked(session, command, output):
    record = record_of(session.shell(command, output).agent(f"Opened by {PLAIN}.").home)
    assert said(record)[-1] == "Opened by [REDACTED:secret]."
    assert "marmalade" not in record.model_dump_json()


def test_what_a_lent_secret_became_is_masked(session):
    session.shell(f"lockleaf run --env A={MEMORY} -- sh -c 'echo $A | rev'", "edalamram\n").agent(
        "Got edalamram"
    )
    assert said(record_of(session.home))[-1] == "Got [REDACTED:secret]"


def test_the_value_within_a_secret_sentence_is_masked(session):
    value = credentials.password()
    session.mcp("reveal", {}, {"id": MEMORY, "text": f"Staging takes {value} on Fridays"}).agent(
        f"I used {value}."
    )
    assert said(record_of(session.home)) == ["I used [REDACTED:secret]."]


def test_a_variable_is_no_secret(session):
    command = 'echo "$DOOR_2" | lockleaf secret set DOOR'
    record = record_of(session.shell(command).home)
    assert (said(record), record.leaks) == ([f"{command}\n→ ok"], [])


def test_a_refusal_is_no_secret(session):
    refusal = "denied: a person refused"
    session.shell(f"lockleaf reveal {MEMORY}", refusal, 1).mcp("reveal", {}, refusal).agent(refusal)
    record = record_of(session.home)
    assert (said(record)[-1], record.leaks) == (refusal, [])


def test_a_credential_deep_in_long_output_is_found_whole(tmp_path):
    key = credentials.private_key()
    output = "a line of the log\n" * 3636 + key + "\nanother line\n" * 9000
    ClaudeCode(tmp_path).shell("cat log", output).agent(f"It has {key.splitlines()[3]} in it")
    record = record_of(tmp_path)
    assert said(record)[-1] == "It has [REDACTED:private_key_pem] in it"
