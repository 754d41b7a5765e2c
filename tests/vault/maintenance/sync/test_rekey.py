import shutil

import pytest

from tests.credentials import github_token
from tests.support import PASSPHRASE, RunningVault
from tests.vault.maintenance.rekey.support import rejoin, rekey, revealed
from vault.crypto.keys import Passphrase, Purpose
from vault.errors import Conflict, WrongPassphrase
from vault.maintenance.sync.key_files import open_newest
from vault.maintenance.sync.remote import Remote
from vault.maintenance.sync.segment import Segment, UnreadableSegment


def test_three_replicas_move_to_the_new_keys_with_all_that_they_had(replicas, pair):
    (laptop, desktop), server = pair, replicas.add()
    old, tokens = laptop.keyring, [github_token() + suffix for suffix in ("", " here")]
    shared = desktop.coder.remember(f"The shared token is {tokens[0]}")
    pinned, purged = laptop.coder.remember("Pinned before"), laptop.coder.remember("Salaries rose")
    laptop.reviewer().do("retention.pin", ids=[pinned])
    laptop.set_policy("global_writes: deny")
    replicas.settle()
    server.coder.remember("Sent, but not read before the rekey")
    rekey_after(laptop, server.sync)

    unsent = desktop.coder.remember(f"The unsent token is {tokens[1]}")
    desktop.reviewer().do("retention.pin", ids=[unsent])
    desktop.reviewer().do("purge", ids=[purged])
    desktop.clock.advance(minutes=1)
    desktop.set_policy("gc: {interval_minutes: 5}")
    for replica in (desktop, server):
        with pytest.raises(Conflict, match="lockleaf join"):
            replica.sync()
        rejoin(replica, replicas.destination)

    assert [(state["problems"], state["replicas"]) for state in replicas.settle()] == [([], 3)] * 3
    for replica in replicas.all:
        assert replica.texts() == laptop.texts()
        assert "Sent, but not read before the rekey" in replica.texts()
        assert tokens[0] in revealed(replica, shared) and tokens[1] in revealed(replica, unsent)
        assert all(replica.coder.do("show", id=memory)["pinned"] for memory in (pinned, unsent))
        policy = replica.services.policy
        assert (policy.global_writes, policy.gc.interval_minutes) == ("deny", 5)
    assert "salaries" not in replicas.decrypted() + laptop.dump()
    for path in replicas.segments():
        with pytest.raises(UnreadableSegment):
            Segment(old.everyday.derive(Purpose.SYNC), path.read_bytes())
    assert len(list(replicas.shared.rglob("keys/*"))) == 3
    with pytest.raises(WrongPassphrase):
        open_newest(Remote(replicas.destination), "", Passphrase(PASSPHRASE))


def rekey_after(replica, meanwhile):
    replica.stop()
    meanwhile()
    rekey(replica)
    assert replica.sync()["problems"] == []


def test_a_copy_from_before_the_rekey_joins_as_a_new_replica(replicas, pair):
    laptop, restored = pair
    restored.stop()
    secret = laptop.coder.remember(f"The token is {(token := github_token())}")
    shutil.rmtree(restored.home.root)
    rekey_after(laptop, lambda: shutil.copytree(laptop.home.root, restored.home.root))
    laptop.coder.remember("Written under the new keys")
    laptop.sync()
    rejoin(restored, replicas.destination)
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert restored.services.graph.log.replica != laptop.services.graph.log.replica
    assert restored.texts() == laptop.texts() and token in revealed(restored, secret)


def test_of_two_rekeys_at_once_one_wins_and_the_other_joins_it(replicas, pair):
    for number, replica in enumerate(pair):
        replica.coder.remember(f"From machine {number}")
        rekey(replica)
    for replica in pair * 2:
        try:
            replica.sync()
        except Conflict:
            rejoin(replica, replicas.destination)
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert [replica.texts() for replica in pair] == [["From machine 0", "From machine 1"]] * 2
    assert len({path.parent for path in replicas.segments()}) == 1


def test_join_takes_neither_another_vaults_keys_nor_older_ones(replicas, tmp_path):
    laptop, stranger = replicas.add(), RunningVault(tmp_path / "stranger")
    replicas.all.append(stranger)
    laptop.reviewer().do("sync.set")
    for vault, refusal in ((stranger, "another vault"), (laptop, "newer keys")):
        rekey(vault)
        with pytest.raises(Conflict, match=refusal):
            rejoin(vault, replicas.destination, Passphrase(PASSPHRASE))
        assert vault.agent().remember("It still works")
