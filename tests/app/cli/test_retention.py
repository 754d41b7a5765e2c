import gzip
import json
import shutil

import pytest

from tests.credentials import github_token
from tests.support import PASSPHRASE
from vault.crypto.ciphers import decrypt
from vault.crypto.header import Header
from vault.crypto.header_file import write_header
from vault.crypto.keys import Passphrase, Purpose
from vault.crypto.recovery import RecoveryKey


def test_countdowns_are_listed_overridden_and_purged(vault, cli):
    note = vault.agent().remember("Staging listens\non port 8443")
    brief = vault.agent().remember("Lunch is late", ttl="1h")
    lines = cli("retention", "list").out.splitlines()
    assert [line.split()[0] for line in lines] == ["ID", brief, note]
    assert ("will be deleted (ttl)" in lines[1], "will be dormant" in lines[2]) == (True, True)
    cursor = cli("retention", "list", "--limit", 1).err.split()[-1]
    assert [row["id"] for row in cli.json("retention", "list", cursor)] == [note]

    (extended,) = cli.json("retention", "extend", note, "--days", 10, *cli.as_reviewer)["memories"]
    assert extended["expires_at"] == "2026-06-10T09:00:00Z"
    assert "30s, 15m" in cli.error("retention", "extend", note, "--by", "soon", *cli.as_reviewer)["message"]
    assert cli("retention", "pin", note, brief, *cli.as_reviewer).out.count("pinned") == 2
    assert "will be dormant" in cli("retention", "unpin", note, *cli.as_reviewer).out
    assert cli.json("purge", note, brief, *cli.as_reviewer) == {"purged": [note, brief]}
    assert cli("retention", "list").out == "No memory to list.\n"


def test_a_finding_is_listed_with_its_graphs_end_if_that_comes_first(vault, cli):
    vault.put_in_run("Invoices are rounded twice")
    (row,) = cli.json("retention", "list")
    assert (row["graph_ends_at"], row["expires_at"]) == ("2026-04-01T09:00:00Z", "2026-05-31T09:00:00Z")
    assert "will be deleted (its graph ends)" in cli("retention", "list").out


def test_a_purge_at_the_terminal_needs_a_yes(vault, terminal):
    note = vault.agent().remember("Staging listens on port 8443")
    purging = terminal("purge", note)
    purging.answer("Passphrase", PASSPHRASE + "\n")
    purging.answer("Erase 1 memory for good?", "\n")
    assert purging.finish() == 1
    assert vault.agent().texts("staging")


def test_an_exported_archive_opens_without_the_vault(vault, cli, tmp_path):
    token, file, recovery = github_token(), tmp_path / "old.archive", RecoveryKey.generate()
    write_header(vault.home, Header.wrapping(vault.keyring, Passphrase(PASSPHRASE), recovery.public))
    secret = vault.agent().remember(f"The release bot pushes with {token}")
    note = vault.agent().remember("Salaries rise in März", level="sensitive", about=["payroll"])
    vault.clock.advance(days=30)
    assert "2 archived" in cli("retention", "list").err
    assert [row["id"] for row in cli.json("archive", "list", "release", "bot", *cli.as_reviewer)] == [secret]
    assert cli.json("archive", "export", file, *cli.as_reviewer)["exported"] == 2
    assert cli.error("archive", "export", file, *cli.as_reviewer)["code"] == "conflict"
    assert cli.error("archive", "export", vault.home.database, "--force")["code"] == "invalid"
    assert {entry["memory"] for entry in vault.reviewer().do("audit", event="exported")["entries"]} == {
        secret,
        note,
    }
    assert "will be archived" in cli("archive", "restore", note, *cli.as_reviewer).out
    vault.stop()
    shutil.rmtree(vault.home.root)

    first, _, ciphertext = file.read_bytes().partition(b"\n")
    assert (json.loads(first)["version"], file.stat().st_mode & 0o777) == (2, 0o600)
    lines = gzip.decompress(
        decrypt(vault.keyring.derive(Purpose.ARCHIVE), Purpose.ARCHIVE, ciphertext, first)
    )
    assert [json.loads(line)["id"] for line in lines.splitlines()] == [secret, note]
    printed = cli("archive", "read", file, *cli.as_reviewer).out
    assert ("Salaries rise in März" in printed, token in printed) == (True, False)
    (tmp_path / "key").write_text(recovery.printed())
    opened = cli.json("archive", "read", file, "--secrets", "--recovery-key-file", tmp_path / "key")
    assert token in opened[0]["text"]
    assert opened[1]["edges"][0]["type"] == "about"


@pytest.mark.parametrize(
    ("damage", "wording"),
    [
        (lambda data: data[:-1], "cut short"),
        (lambda data: data.replace(b'"version":2', b'"version":3'), "upgrade"),
        (lambda data: b"\xff" + data, "not an archive"),
        (lambda data: b"", "not an archive"),
    ],
)
def test_a_damaged_archive_is_explained(vault, cli, tmp_path, damage, wording):
    file = tmp_path / "old.archive"
    cli.json("archive", "export", file, *cli.as_reviewer)
    file.write_bytes(damage(file.read_bytes()))
    assert wording in cli.error("archive", "read", file, *cli.as_reviewer)["message"]
