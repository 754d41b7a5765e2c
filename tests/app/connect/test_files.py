"""Other programs' files, as people really keep them."""

import json
import tomllib

import pytest

from app.connect import jsonc
from app.connect.settings_file import SettingsFile
from vault.errors import Conflict

pytestmark = pytest.mark.usefixtures("user")

COMMENTED = """// Mine {
{
\t"url": "http://a//b /* c */", /* "mcpServers": {} */
\t"mcpServers": {
\t\t"git": {"command": "git-mcp", "args": ["caf\\u00e9", 1.50,],} // last, for now
\t\t// "old": {},
\t},
}"""
JSON_FILES = [
    COMMENTED.encode(),
    b"\xef\xbb\xbf" + COMMENTED.replace("\n", "\r\n").encode(),
    COMMENTED.encode("utf-16"),
    b'{"mcpServers":{"git":{"command":"g"}},"a":1}',
    b'{\n    "mcpServers": {\n        "git": {},\n    }\n}\n',
    b'{\n  "theme": "dark" // caf\xe9\n}\n',
    b'{\n  "mcpServers": { // none yet\n  }\n}\n',
    b"{}",
]
TOML = "# Mine\nm = 3  # fast\n\n[mcp_servers.git]\ncommand = 'g'\n\n# Trust\n[projects.\"/a b\"]\nx = 1\n"


def is_kept(before, after):
    remaining = iter(after)
    return all(byte in remaining for byte in before)


@pytest.mark.parametrize(
    ("client", "before"),
    [("cursor", data) for data in JSON_FILES]
    + [("codex", text.encode()) for text in (TOML, "\ufeff" + TOML.replace("\n", "\r\n"), "", "# only\n")],
)
def test_connecting_only_adds_and_removing_gives_the_same_bytes_back(cli, user, client, before):
    file = user / "settings"
    file.write_bytes(before)
    done = cli.json("connect", client, "--file", file)
    assert done["changed"] and is_kept(before, file.read_bytes())
    assert (user / "settings.lockleaf.bak").read_bytes() == before
    assert not cli.json("connect", client, "--file", file)["changed"]
    assert cli.json("connect", client, "--file", file, "--tools", "cortex")["tools"] == ["cortex"]
    if b"\r\n" in before:
        assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")
    cli.json("connect", client, "--file", file, "--remove")
    assert file.read_bytes() == (user / "settings.lockleaf.bak").read_bytes() == before


@pytest.mark.parametrize(
    "before", ["", " \n", "// nothing yet", '{"mcpServers": null}', '{"mcpServers": {}}']
)
def test_a_file_with_nothing_in_it_is_filled(cli, user, before):
    (user / "f").write_text(before)
    cli.json("connect", "cursor", "--file", user / "f")
    assert jsonc.parse((user / "f").read_text())["mcpServers"]["lockleaf"]["args"] == [
        "mcp",
        "--replies",
        "brief",
    ]


@pytest.mark.parametrize(
    "before",
    [
        'mcp_servers = { git = { command = "g" } }\n',
        'mcp_servers.git.command = "g"',
        '[mcp_servers]\ngit = {command = "g"}\n',
    ],
)
def test_other_toml_layouts(cli, user, before):
    (user / "f").write_text(before)
    cli.json("connect", "codex", "--file", user / "f")
    assert list(tomllib.loads((user / "f").read_text())["mcp_servers"]) == ["git", "lockleaf"]
    cli.json("connect", "codex", "--file", user / "f", "--remove")
    assert tomllib.loads((user / "f").read_text()) == tomllib.loads(before)


def test_removing_spares_the_neighbours_comments(cli, user):
    (user / "f").write_text(
        '[mcp_servers.lockleaf]\ncommand = "lockleaf"\nargs = [\n"mcp"]\n\n# Mine\n[a]\nb = 1\n'
    )
    cli.json("connect", "codex", "--file", user / "f")
    cli.json("connect", "codex", "--file", user / "f", "--remove")
    assert (user / "f").read_text() == "\n# Mine\n[a]\nb = 1\n"
    assert jsonc.drop('{ // one\n"a": 1, "b": 2 }', ["a"]) == '{ // one\n "b": 2 }'


@pytest.mark.parametrize(
    ("client", "text", "fault"),
    [
        ("cursor", '{\n"a": hunter2}', "line 2"),
        ("cursor", "{,}", "line 1"),
        ("cursor", "{} /* open", "line 1"),
        ("cursor", "[]", "not a JSON object"),
        ("cursor", '{"mcpServers": []}', "mcpServers"),
        ("codex", "a = 1\nb = hunter2", "line 2"),
    ],
)
def test_a_broken_file_is_refused_and_left_alone(cli, user, client, text, fault):
    (user / "f").write_text(text)
    message = cli.error("connect", client, "--file", user / "f")["message"]
    assert fault in message and "hunter2" not in message
    assert [path.read_text() for path in user.iterdir()] == [text]
    assert "lockleaf" in cli("connect", client, "--file", user / "f", "--print").out


def test_a_link_stays_a_link_and_the_mode_is_kept(cli, user):
    target = user / "dotfiles/claude.json"
    target.parent.mkdir()
    target.write_text("{}")
    target.chmod(0o664)
    (user / ".claude.json").symlink_to(target)
    cli.json("connect", "claude")
    assert (user / ".claude.json").is_symlink() and "lockleaf" in json.loads(target.read_text())["mcpServers"]
    assert target.stat().st_mode & 0o777 == 0o664 and list(target.parent.iterdir()) == [target]
    assert (user / ".claude.json.lockleaf.bak").stat().st_mode & 0o777 == 0o600
    target.chmod(0o444)
    assert "read-only" in cli.error("connect", "claude", "--remove")["message"]


def test_a_change_made_meanwhile_is_noticed(user):
    file = SettingsFile(user / "f")
    (user / "f").write_text("{}")
    with pytest.raises(Conflict):
        file.check_writable()
