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


def test_a_replica_on_the_release_stops_and_after_its_upgrade_nothing_is_missing(
    old_machine, machine, release, tmp_path
):
    def set_policy(replica, text):
        (path := tmp_path / "policy.yaml").write_text(text)
        replica.json("policy", "set", path, *replica.as_reviewer)

    def texts(replica):
        return {found["text"]: found["level"] for found in replica.json("recall")["results"]}

    behind, ahead = old_machine, machine
    (store := tmp_path / "store").mkdir()
    ahead.command, ahead.project = release, behind.project
    behind.init()
    shared = behind.json("remember", "The office is in Ghent", "--level", "public")["id"]
    regretted = behind.json("remember", "Quokkas guard the cluster")["id"]
    set_policy(behind, "gc: {stale_after_days: 77}")
    behind.json("sync", store, *behind.as_reviewer)
    ahead.json("join", store, *ahead.as_reviewer)

    ahead.json("lock")
    del ahead.command
    ahead.json("unlock", *ahead.as_reviewer)
    ahead.json("remember", "Written by the new release")
    ahead.json("reclassify", shared, "sensitive", *ahead.as_reviewer)
    ahead.json("purge", regretted, "--yes", *ahead.as_reviewer)
    set_policy(ahead, "supervisor: {rules: [{agent: guest, action: deny}]}")
    ahead.json("sync")

    behind.json("remember", "Written by the old release")
    behind.json("reclassify", shared, "normal", *behind.as_reviewer)
    set_policy(behind, "gc: {stale_after_days: 77, interval_minutes: 5}")
    before = {path: path.read_bytes() for path in store.rglob("*.*")}
    stopped = behind.run("sync")
    assert stopped.returncode and "a newer Lockleaf writes to that place" in stopped.stderr
    assert {path: path.read_bytes() for path in store.rglob("*.*")} == before

    behind.upgrade()
    behind.json("unlock", *behind.as_reviewer)
    for replica in (behind, ahead):
        state = replica.json("sync")
        assert (state["problems"], state["conflicts"], state["held_back"]) == ([], [], 0)
        assert texts(replica) == {
            "The office is in Ghent": "sensitive",
            "Written by the new release": "normal",
            "Written by the old release": "normal",
        }
        policy = replica.json("policy", "show")
        assert [rule["agent"] for rule in policy["supervisor"]["rules"]] == ["guest"]
        assert (policy["gc"]["stale_after_days"], policy["gc"]["interval_minutes"]) == (77, 5)
        assert replica.json("check")["ok"]
