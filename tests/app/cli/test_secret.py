import json
import os

import pytest

from tests.credentials import github_token
from tests.support import PASSPHRASE

VALUE = "plum and anvil"


def store(cli, name, *flags, value=VALUE):
    return cli.json("secret", "set", name, *flags, input=value.encode())


def opened(cli, name):
    return cli.json("reveal", name, *cli.as_reviewer)["text"]


def card(vault, name):
    agent, reviewer = vault.agent(), vault.reviewer()
    with pytest.raises(Exception, match="approval_pending"):
        agent.do("reveal", id=name, reason="to look", wait_seconds=0)
    return reviewer.examine(reviewer.do("approvals.list")["approvals"][-1]["id"])[1]


def env_file(tmp_path, text, name=".env", at=1_700_000_000):
    (path := tmp_path / name).write_text(text)
    os.utime(path, (at, at))
    return path


@pytest.mark.parametrize(
    ("given", "value"),
    [
        (b"plum\n", "plum"),
        (b"\xef\xbb\xbfplum\r\n", "plum"),
        (b" one\r\ntwo \n\n", " one\r\ntwo \n"),
        ("plüm\r\n".encode("utf-16"), "plüm"),
    ],
)
def test_standard_input_loses_only_its_mark_and_one_line_ending(vault, cli, given, value):
    cli.json("secret", "set", "DOOR", input=given)
    assert opened(cli, "DOOR") == value


@pytest.mark.parametrize("given", [b"", b"\n", b"\xff\xfa\xfb", b"x" * 70_000, b"x" * 300_000], ids=len)
def test_what_is_no_value_is_refused(vault, cli, given):
    assert cli.error("secret", "set", "DOOR", input=given)["message"].startswith("value: ")
    assert cli.json("secret", "list") == []


@pytest.mark.parametrize(
    "words", [("DOOR", "marmalade"), ("DOOR=marmalade",), ("DOOR", "--host", "a/marmalade")]
)
def test_a_stray_value_is_refused_and_not_repeated(vault, cli, words):
    done = cli("secret", "set", *words, input=b"plum")
    assert done.status and "marmalade" not in done.out + done.err
    assert cli.json("secret", "list") == []


def test_a_person_types_it_unseen_and_is_asked_for_the_passphrase_to_rotate(vault, cli, terminal):
    store(cli, "DOOR")
    session = terminal("secret", "set", "DOOR")
    session.answer("Value: ", "marmalx\x7fade\n" + "y" * 5000 + "\n")
    session.answer("Passphrase: ", PASSPHRASE + "\n")
    assert session.finish() == 0
    assert "Rotated DOOR" in session.screen and "marmal" not in session.screen
    assert opened(cli, "DOOR") == "marmalade\n" + "y" * 5000


def test_the_list_has_no_value(vault, cli):
    store(cli, "DOOR", "--host", "Bücher.Example:8443", "--agent", "the person")
    store(cli, "GATE", "--location", "global", *cli.as_reviewer)
    assert [(s["name"], s["location"], s["host"], s["stored_by"]) for s in cli.json("secret", "list")] == [
        ("DOOR", "project", "xn--bcher-kva.example:8443", "agent the person"),
        ("GATE", "global", None, "the person"),
    ]
    assert "DOOR" in cli("secret", "list").out and VALUE not in vault.dump()


@pytest.mark.parametrize("command", ["show", "forget", "revert"])
def test_a_mistyped_name_points_to_the_list(vault, cli, command):
    store(cli, "DOOR")
    assert "`lockleaf secret list`" in cli.error(command, "DORO")["message"]
    assert "secret" not in cli.error(command, "a" * 16)["message"]


def test_a_name_works_wherever_an_id_does(vault, cli):
    first = store(cli, "DOOR")["id"]
    assert cli.json("show", "DOOR")["id"] == first
    assert first in json.dumps(cli.json("call", "recall", '{"id": "DOOR"}'))
    cli.json("retention", "pin", "DOOR", *cli.as_reviewer)
    cli.json("retention", "unpin", "DOOR", *cli.as_reviewer)
    assert cli.json("forget", "DOOR")["id"] == cli.json("undo", "DOOR")["id"] == first
    store(cli, "DOOR", *cli.as_reviewer, value="second")
    assert cli.json("revert", "DOOR", *cli.as_reviewer)["id"] == first
    lowered = cli.json("reclassify", "DOOR", "normal", *cli.as_reviewer)["id"]
    assert (cli.json("show", lowered)["text"], cli.json("secret", "list")) == (VALUE, [])


def test_variables_are_named_and_two_files_are_told_apart(vault, cli, tmp_path):
    cli.json("import", env_file(tmp_path, "DOOR=plum\nGATE=anvil\n"))
    assert opened(cli, "DOOR") == "plum"
    cli.json("import", env_file(tmp_path, "DOOR=pear\n", ".env.production"))
    assert "DOOR (from .env.production)" in cli.error("show", "DOOR")["message"]
    assert opened(cli, "DOOR (from .env.production)") == "pear"


@pytest.mark.parametrize("forgets", [False, True])
def test_an_agents_import_keeps_the_host_and_the_card_says_so(vault, cli, tmp_path, forgets):
    store(cli, "DOOR", "--host", "door.example", *cli.as_reviewer)
    path = env_file(tmp_path, "DOOR=marmalade\n")
    (warning,) = cli.json("import", path)["warnings"]
    assert "DOOR is already a secret's name" in warning and "--replace" in warning
    assert opened(cli, "DOOR") == VALUE
    if forgets:
        cli.json("forget", "DOOR")
    cli.json("import", path, "--replace")
    shown = card(vault, "DOOR")
    assert (shown.host, shown.stored_by, shown.replaced_by_agent) == ("door.example", "agent cli", True)
    assert opened(cli, "DOOR") == "marmalade" and len(cli.json("secret", "list")) == 1


def test_an_agents_import_shadows_no_global_name(vault, cli, tmp_path):
    store(cli, "DOOR", "--location", "global")
    done = cli("import", env_file(tmp_path, "DOOR=marmalade\n"))
    assert "already another secret's name" in done.out + done.err
    assert (opened(cli, "DOOR"), opened(cli, "DOOR (from .env)")) == (VALUE, "marmalade")


@pytest.mark.parametrize("name", ["out.json", "out.graphml", "out.md"])
def test_an_export_carries_name_and_host(vault, cli, tmp_path, name):
    value = f"{github_token()} {github_token()}"
    memory = store(cli, "DOOR", "--host", "door.example", "--agent", "helper", value=value)["id"]
    cli.json("export", tmp_path / name, "--include-secrets", *cli.as_reviewer)
    cli.json("purge", memory, *cli.as_reviewer)
    cli.json("import", tmp_path / name, *cli.as_reviewer)
    shown = card(vault, "DOOR")
    assert (shown.host, shown.stored_by, opened(cli, "DOOR")) == ("door.example", "agent helper", value)


def test_an_archive_carries_name_and_host(vault, cli, tmp_path):
    memory = store(cli, "DOOR", "--host", "door.example")["id"]
    store(cli, "DOOR", "--location", "global", value="the global one")
    vault.clock.advance(days=35)
    vault.agent().do("gc")
    assert "archived" in cli.error("show", "DOOR")["message"]
    cli.json("archive", "export", tmp_path / "old.archive", *cli.as_reviewer)
    cli.json("purge", memory, *cli.as_reviewer)
    cli.json("import", tmp_path / "old.archive", *cli.as_reviewer)
    assert (card(vault, "DOOR").host, opened(cli, "DOOR")) == ("door.example", VALUE)
