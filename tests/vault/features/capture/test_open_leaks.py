import pytest

from tests.credentials import github_token
from tests.support import make_project
from tests.vault.features.capture.test_following import say, settled, turn_on
from vault.errors import NotFound


def test_a_leak_is_listed_without_its_value_until_it_is_dismissed(vault, tmp_path):
    claude, shop = tmp_path / "user" / ".claude", make_project(tmp_path, "shop")
    token = github_token()
    file = say(claude, "one", shop, f"Use {token} for that")
    turn_on(vault, claude)
    (leak,) = vault.reviewer().do("inbox.leaks")["leaks"]
    (session,) = vault.agent().do("sessions.list")["sessions"]
    assert (leak["file"], leak["line"], leak["session"]) == (str(file), 1, session["id"])
    assert token.lower() not in vault.dump()
    with pytest.raises(NotFound, match="nothing was changed"):
        vault.reviewer().do("inbox.dismiss_leaks", ids=[leak["id"], "a" * 16])
    vault.reviewer().do("inbox.dismiss_leaks", ids=[leak["id"]])
    assert "notes" not in settled(vault)
    say(claude, "one", shop, f"Or else {token[:-4]}Zq7x")
    vault.restart()
    settled(vault)
    assert [each["line"] for each in vault.reviewer().do("inbox.leaks")["leaks"]] == [2]
    vault.reviewer().do("inbox.dismiss_leaks", ids=[leak["id"]], dismissed=False)
    assert len(vault.reviewer().do("inbox.leaks")["leaks"]) == 2
