import json


def test_a_damaged_vault_is_reported_and_put_back_from_a_backup(machine, tmp_path):
    key, new, copy = tmp_path / "key", tmp_path / "new", machine.project / "copy"
    key.write_text(machine.init()["recovery_key"])
    new.write_text("another passphrase")
    machine.json("remember", "Payments retry three times")
    assert machine.json("backup", "copy")["path"] == str(copy)
    assert "--force" in machine.run("restore", copy, *machine.as_reviewer).stderr
    assert "wrong passphrase" in machine.run("restore", copy, "--force", "--passphrase-file", new).stderr

    (tmp_path / "cut").write_bytes(copy.read_bytes()[:-1])
    assert "cut short" in machine.run("restore", tmp_path / "cut", "--force", *machine.as_reviewer).stderr
    assert machine.json("check")["ok"]

    machine.json("lock")
    assert machine.run("check").stderr.startswith("locked:")
    damaged = bytearray(machine.home.database.read_bytes())
    damaged[100] ^= 1
    machine.home.database.write_bytes(damaged)
    assert "lockleaf restore" in machine.run("unlock", *machine.as_reviewer).stderr
    checked = machine.run("check", "--json")
    assert (checked.returncode, json.loads(checked.stdout)["problems"][0]["part"]) == (1, "pages")

    done = machine.json("restore", copy, "--force", "--recovery-key-file", key, "--new-passphrase-file", new)
    assert (machine.home.root / done["replaced"] / "vault.db").read_bytes() == damaged
    found = machine.json("recall", "payments", "--passphrase-file", new)
    assert found["results"][0]["text"] == "Payments retry three times"
