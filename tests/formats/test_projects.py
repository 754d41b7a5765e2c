"""Projects that the released program made, after the upgrade."""

from tests.repositories import repository
from tests.support import PASSPHRASE, TestReviewer
from vault.crypto.header_file import open_keyring
from vault.crypto.keys import Passphrase
from vault.model.caller import Identity


def test_they_are_kept_and_their_secrets_are_told_apart(old_machine, tmp_path):
    remote = "ssh://git@example.org:2201/team/app"
    work, oss = repository(tmp_path / "work" / "app", remote), repository(tmp_path / "oss" / "app")
    old_machine.init()
    secrets = [
        old_machine.json("remember", "the value", "--level", "secret", "--title", "Login", cwd=folder)["id"]
        for folder in (work, oss)
    ]
    old_machine.upgrade()
    old_machine.json("unlock", *old_machine.as_reviewer)
    second_clone, moved = repository(tmp_path / "second", remote), oss.rename(tmp_path / "moved")
    for folder, secret in zip((second_clone, moved), secrets, strict=True):
        asked = old_machine.run("reveal", secret, "--reason", "to log in", "--wait-seconds", "0", cwd=folder)
        assert "approval_pending" in asked.stderr
    keys = open_keyring(old_machine.home, Passphrase(PASSPHRASE), print).reviewer
    with TestReviewer(old_machine.home, Identity(agent="reviewer"), keys) as reviewer:
        cards = [reviewer.examine(request["id"]) for request in reviewer.do("approvals.list")["approvals"]]
        assert reviewer.do("check")["ok"]
    assert len({verified.store for _, verified in cards}) == 2
    assert all(verified.store == f"{request.project}/default" for request, verified in cards)
