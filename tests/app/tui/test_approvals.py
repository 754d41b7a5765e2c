import os
from datetime import timedelta

import pytest

from tests.app.tui.driving import armed, ask, fill, reveal, running, screen_text, see, settle, until
from tests.credentials import github_token
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.errors import ApprovalPending, Denied, Rejected
from vault.features.approvals.reveal import disclose
from widgets.choice_dialog import ChoiceDialog


async def test_approving_once_gives_the_agent_one_read(vault, coder, secret, token):
    ask(coder, secret)
    async with running(vault, section="approvals") as pilot:
        shown = screen_text(pilot.app)
        assert all(part in shown for part in ("coder", "shop", "The deploy token is", "to deploy", " left"))
        assert token not in shown
        await pilot.press("a")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "Nothing is waiting")
    assert token in reveal(coder, secret)
    ask(coder, secret)


async def test_approving_for_a_time_with_the_mouse(vault, coder, secret, token):
    ask(coder, secret)
    async with running(vault) as pilot:
        await pilot.click("#waiting")
        await see(pilot, "verified")
        await pilot.click("#grant")
        await armed(pilot)
        await pilot.click(".yes")
        await see(pilot, "Approved for 15 minutes")
    vault.clock.advance(minutes=14)
    assert token in reveal(coder, secret)
    assert token in reveal(coder, secret)
    vault.clock.advance(minutes=2)
    ask(coder, secret)


async def test_a_denial_carries_its_note(vault, coder, secret):
    ask(coder, secret)
    async with running(vault, "d", section="approvals") as pilot:
        await armed(pilot)
        await fill(pilot, "use ci")
        await pilot.press("right", "enter")
        await see(pilot, "Nothing is waiting")
    with pytest.raises(Denied, match="use ci"):
        reveal(coder, secret)


async def test_a_request_that_arrives_during_a_search_rings_but_takes_no_keys(vault, coder, secret):
    async with running(vault, "slash", *"de", section="memories") as pilot:
        rings = []
        pilot.app.bell = lambda: rings.append(1)
        field = pilot.app.focused
        ask(coder, secret)
        await see(pilot, "1 request waiting")
        assert (pilot.app.focused, rings) == (field, [1])
        await pilot.press(*"ay", "enter", "enter")
        assert field.value == "deay"
    ask(coder, secret)


async def test_typing_into_the_wrong_window_decides_nothing(vault, coder, secret):
    ask(coder, secret)
    async with running(vault, section="approvals") as pilot:
        for first, *rest in (
            ["a"],
            ["t", "tab"],
            ["a", "y"],
            ["a", "l"],
            ["d", "o"],
            ["a", "right", "escape"],
        ):
            await pilot.press(first)
            await armed(pilot)
            await pilot.press(*rest, "enter", "enter")
            await settle(pilot)
            assert not isinstance(pilot.app.screen, ChoiceDialog)
            ask(coder, secret)


async def test_a_queue_that_shifts_does_not_change_what_is_approved(vault, coder, secret, token):
    tester = vault.agent("tester")
    other = coder.remember(f"The backup token is {github_token()}")
    ask(tester, other)
    vault.clock.advance(seconds=1)
    ask(coder, secret)
    async with running(vault, "j", section="approvals") as pilot:
        await pilot.press("a")
        await armed(pilot)
        reviewer = vault.reviewer()
        queue = reviewer.do("approvals.list")["approvals"]
        reviewer.do("approvals.deny", id=next(each["id"] for each in queue if each["agent"] == "tester"))
        ask(vault.agent("late"), other)
        workspace = pilot.app.screen_stack[1]
        await until(pilot, lambda: {each.agent for each in workspace.session.queue} == {"coder", "late"})
        await pilot.press("right", "enter")
        await see(pilot, "Approved for one read: coder")
    assert token in reveal(coder, secret)
    assert [each["agent"] for each in reviewer.do("approvals.list")["approvals"]] == ["late"]


async def test_the_dialog_closes_when_its_request_lapses(vault, coder, secret):
    ask(coder, secret)
    async with running(vault, "a", section="approvals") as pilot:
        await armed(pilot)
        vault.clock.advance(days=2)
        await see(pilot, "That request has lapsed")
        await see(pilot, "Nothing is waiting")


async def test_an_envelope_that_does_not_open_can_only_be_denied(vault, coder, secret, monkeypatch):
    def refuse(*_):
        raise Rejected("the envelope belongs to another secret")

    monkeypatch.setattr("app.client.reviewer.open_envelope", refuse)
    ask(coder, secret)
    async with running(vault, "a", "t", section="approvals") as pilot:
        await see(pilot, "can only be denied")
        await pilot.press("a", "t")
        assert not isinstance(pilot.app.screen, ChoiceDialog)
        await pilot.press("d")
        await armed(pilot)
        await pilot.press("enter", "right", "enter")
        await see(pilot, "Nothing is waiting")
    with pytest.raises(Denied):
        reveal(coder, secret)


async def test_names_and_reasons_are_text(vault, secret):
    ask(vault.agent("[red]bot[/]"), secret, "[@click=app.quit]go[/] \x1b[2J\nAgent: me")
    async with running(vault, section="approvals") as pilot:
        shown = screen_text(pilot.app)
    assert "[red]bot[/]" in shown
    assert r"[@click=app.quit]go[/] \x1b[2J ↵ Agent: me" in shown


async def test_a_held_write_is_shown_and_carried_out(vault):
    vault.set_policy("global_writes: ask")
    with pytest.raises(ApprovalPending):
        vault.agent().remember("Prefers [b]tabs", location="global")
    async with running(vault, section="approvals") as pilot:
        await see(pilot, "held until you decide")
        await pilot.press("a")
        await armed(pilot)
        assert all(part in screen_text(pilot.app) for part in ("this write?", "text: Prefers [b]tabs"))
        await pilot.press("right", "enter")
        await see(pilot, "Nothing is waiting")
    assert vault.agent().texts("tabs") == ["Prefers [b]tabs"]


async def test_a_run_shows_its_command_and_whom_approving_trusts(vault, secret):
    call = Call(vault.services, caller_for(vault.services, vault.identity("coder")))
    with pytest.raises(ApprovalPending):
        disclose(call, secret, "to deploy", 0, ["sh", "-c", "make deploy"])
    async with running(vault, "a", section="approvals") as pilot:
        await armed(pilot)
        assert all(part in screen_text(pilot.app) for part in ("sh -c 'make deploy'", "Nothing proves"))


async def test_grants_are_revoked_and_every_ending_is_listed(vault, coder, secret, token):
    reviewer = vault.reviewer()
    ask(coder, secret, "out of curiosity")
    reviewer.do("approvals.deny", id=reviewer.do("approvals.list")["approvals"][0]["id"], note="use ci")
    vault.clock.advance(hours=1)
    ask(vault.agent("tester"), secret)
    vault.clock.advance(hours=1)
    ask(coder, secret)
    async with running(vault, section="approvals", size=(120, 40)) as pilot:
        await see(pilot, "✗ denied · 2 hours ago")
        assert "○ expired ·" not in screen_text(pilot.app)
        await pilot.press("t")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "Nothing is waiting")
        await pilot.press("v")
        await see(pilot, "15:00  coder")
        assert token in reveal(coder, secret)
        await pilot.press("r")
        await armed(pilot)
        await pilot.press("right", "enter")
        await see(pilot, "Nothing is waiting")
        await pilot.press("v", "v")
        await see(pilot, "↩ revoked")
        await pilot.press("G")
        await see(pilot, "use ci")
        assert "out of curiosity" in screen_text(pilot.app)
    ask(coder, secret)
    first = reviewer.do("approvals.history", limit=2)
    rest = reviewer.do("approvals.history", before=first["next_before"])
    assert [past["outcome"] for past in first["requests"] + rest["requests"]] == [
        "revoked",
        "expired",
        "denied",
    ]
    reviewer.do("purge", ids=[secret])
    assert "deploy token" not in str(reviewer.do("approvals.history"))


async def test_several_grants_are_revoked_and_the_next_request_is_answered(vault, coder, secret):
    reviewer = vault.reviewer()
    for name in ("coder", "tester", "writer"):
        ask(vault.agent(name), secret)
        waiting = reviewer.do("approvals.list")["approvals"][0]["id"]
        reviewer.approve(waiting, reviewer.examine(waiting)[1], timedelta(hours=1))

    async def revoke(*keys):
        await pilot.press(*keys)
        await settle(pilot)
        await pilot.press("ctrl+a", "r")
        await armed(pilot)
        await pilot.press("right", "enter")
        await settle(pilot)

    async with running(vault, section="approvals/grants") as pilot:
        await revoke("slash", *"tester", "enter")
        assert {each["agent"] for each in reviewer.do("approvals.grants")["grants"]} == {"coder", "writer"}
        await revoke("escape")
        await see(pilot, "Revoked 2 grants")
        ask(coder, secret)
        await see(pilot, "verified")
        await pilot.press("d")
        await armed(pilot)
        await pilot.press("enter", "right", "enter")
        await see(pilot, "Denied: coder")


async def test_a_request_is_marked_once_its_client_has_gone(vault, secret):
    server = vault.agent("server", stays_connected=True)
    ask(server, secret)
    async with running(vault, section="approvals") as pilot:
        await see(pilot, " left")
        assert "gone" not in screen_text(pilot.app)
        server.close()
        await see(pilot, "The client that asked")


async def test_approving_while_the_client_runs(vault, coder, secret, token):
    ask(coder, secret)
    async with running(vault, "t", section="approvals", size=(80, 24)) as pilot:
        await armed(pilot)
        assert f"(pid {os.getpid()})" in screen_text(pilot.app)
        await pilot.press(*["right"] * 4, "enter")
        await see(pilot, "Nothing is waiting")
        await pilot.press("v")
        await see(pilot, "running  coder")
    vault.clock.advance(days=1)
    assert token in reveal(coder, secret)
