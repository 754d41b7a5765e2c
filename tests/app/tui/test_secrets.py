import pytest
from textual.events import Paste
from textual.widgets import Input, Select

from tests.app.tui.driving import ask, reveal, running, screen_text, see, settle
from tests.credentials import github_token
from vault.errors import ApprovalPending


async def enter(pilot, **values):
    for name, value in values.items():
        pilot.app.screen.query_one(f"#{name}", Input).value = value
    await settle(pilot)
    shown = screen_text(pilot.app)
    await pilot.press("enter")
    return shown


def listed(vault):
    secrets = vault.reviewer().do("secret.list")["secrets"]
    return [(each["name"], each["location"], each["host"]) for each in secrets]


async def test_a_secret_is_set_rotated_and_forgotten(vault, coder, token):
    newer = github_token()
    async with running(vault, "s", section="approvals") as pilot:
        await see(pilot, "No secret has a name yet")
        await pilot.press("n")
        await see(pilot, "New secret")
        pilot.app.screen.query_one(Select).value = "global"
        assert token[:12] not in await enter(pilot, name="DEPLOY", value=token, host="API.example.com")
        await see(pilot, "the person")
        assert listed(vault) == [("DEPLOY", "global", "api.example.com")]

        await pilot.press("r")
        await see(pilot, "Rotate DEPLOY")
        await enter(pilot, value=newer)
        await see(pilot, "Rotated DEPLOY")
        assert listed(vault) == [("DEPLOY", "global", "api.example.com")]
        ask(coder, "DEPLOY")
        await pilot.press("w")
        await see(pilot, "Bound to")
        assert "in the agent's transcript" in screen_text(pilot.app)
        vault.reviewer().approve_next()
        assert reveal(coder, "DEPLOY") == newer

        await pilot.press("s")
        await settle(pilot)
        await pilot.press("d")
        await see(pilot, "Forgot DEPLOY")
        await pilot.press("u")
        await see(pilot, "Restored DEPLOY")
        await settle(pilot)
        await pilot.press("d")
        await settle(pilot)
        await see(pilot, "No secret has a name yet")
    assert listed(vault) == []


async def test_a_bad_or_taken_name_keeps_the_form_open(vault, token):
    vault.reviewer().do("secret.set", name="DEPLOY", value=token, location="global")
    async with running(vault, "s", "n", section="approvals") as pilot:
        await see(pilot, "It is not shown")
        pilot.app.screen.query_one(Select).value = "global"
        await enter(pilot, name="two words", value=github_token())
        await see(pilot, "must be a letter")
        await enter(pilot, name="DEPLOY")
        await see(pilot, "rotate it")
    assert vault.reviewer().read_secret(vault.reviewer().do("secret.list")["secrets"][0]["id"]).text == token


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n"])
async def test_a_pasted_value_keeps_all_its_lines(vault, ending):
    async with running(vault, "s", "n", section="approvals") as pilot:
        await see(pilot, "It is not shown")
        await pilot.press("K", "tab")
        pilot.app.post_message(Paste(f"plum{ending}  lantern{ending}"))
        assert "lantern" not in await enter(pilot)
        await see(pilot, "Stored K")
    (secret,) = vault.reviewer().do("secret.list")["secrets"]
    assert vault.reviewer().read_secret(secret["id"]).text == "plum\n  lantern"


@pytest.mark.parametrize("key", "atd")
async def test_a_dialog_shows_its_buttons_and_tells_of_a_body_out_of_view(vault, coder, token, key):
    vault.reviewer().do("secret.set", name="DEPLOY", value=token, location="global")
    request = {"url": "https://api.example.com/", "method": "POST", "body": "line\n" * 20 + "the end"}
    with pytest.raises(ApprovalPending):
        coder.do("use_secret", id="DEPLOY", reason="to deploy", wait_seconds=0, **request)
    async with running(vault, section="approvals", size=(80, 24)) as pilot:
        await see(pilot, "api.example.com")
        await pilot.press(key)
        await see(pilot, "more lines")
        assert "No, go back" in screen_text(pilot.app)
        await pilot.press(*["pagedown"] * 3)
        await see(pilot, "the end")
        assert "more line" not in screen_text(pilot.app)
