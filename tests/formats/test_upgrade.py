"""The released program's real code against today's."""


def test_its_vault_is_migrated_after_a_backup_and_it_then_leaves_the_vault_alone(old_machine, release):
    old_machine.init()
    old_machine.json("remember", "Releases are on Tuesdays")
    old_machine.upgrade()
    old_machine.json("unlock", *old_machine.as_reviewer)
    assert [found["text"] for found in old_machine.json("recall")["results"]] == ["Releases are on Tuesdays"]
    assert len(list(old_machine.home.backups.iterdir())) == 1
    old_machine.json("lock")
    old_machine.command = release
    assert "upgrade Lockleaf" in old_machine.run("unlock", *old_machine.as_reviewer).stderr
