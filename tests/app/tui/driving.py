"""Driving the app as a person does, and reading what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from app.tui.application import LockleafApp
from app.tui.workspace import Workspace
from vault.errors import ApprovalPending
from widgets.choice_dialog import ChoiceDialog


def make_app(vault, *, unlocked=True):
    keys = vault.keyring.reviewer if unlocked else None
    return LockleafApp(vault.home, vault.identity("reviewer"), vault.clock, keys)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await asyncio.sleep(0.02)


async def settle(pilot):
    """Until two looks in a row find no call to the keeper under way."""
    for _ in range(2):
        await until(pilot, lambda: not any(worker.group == "job" for worker in pilot.app.workers))
        await pilot.pause()


async def see(pilot, text):
    await until(pilot, lambda: text in screen_text(pilot.app))


async def opened(pilot):
    await until(pilot, lambda: isinstance(pilot.app.screen, Workspace) and pilot.app.focused)
    await settle(pilot)


async def armed(pilot):
    app = pilot.app
    await until(pilot, lambda: isinstance(app.screen, ChoiceDialog) and app.screen.query(".yes:enabled"))


async def fill(pilot, text):
    """Pastes, so that the screen is drawn once."""
    pilot.app.focused.value = text
    await pilot.press("enter")


@asynccontextmanager
async def running(vault, *keys, section=None, size=(100, 24)):
    async with make_app(vault).run_test(size=size, notifications=True) as pilot:
        await opened(pilot)
        if section:
            await pilot.app.screen.action_open(section)
            await settle(pilot)
        await pilot.press(*keys)
        await settle(pilot)
        yield pilot


def reveal(agent, memory, reason="to deploy"):
    return agent.do("reveal", id=memory, reason=reason, wait_seconds=0)["text"]


def ask(agent, memory, reason="to deploy"):
    """Also proves that the request is still undecided."""
    with pytest.raises(ApprovalPending):
        reveal(agent, memory, reason)
