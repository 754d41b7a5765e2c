import gc

import pytest
from textual.widgets import Input, TextArea

from tests.app.tui.pacing import wait_for_idle
from tests.app.tui.staging import write_past
from tests.credentials import github_token


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("textual.constants.TEXTUAL_ANIMATIONS", "none")
    monkeypatch.setattr(Input.cursor_blink, "_default", False)
    monkeypatch.setattr(TextArea.cursor_blink, "_default", False)
    monkeypatch.setattr("widgets.choice_dialog.ARMING_SECONDS", 0.01)
    monkeypatch.setattr("app.tui.list_frame.REST_SECONDS", 0.01)
    for module in ("app", "pilot"):
        monkeypatch.setattr(f"textual.{module}.wait_for_idle", wait_for_idle)


@pytest.fixture(autouse=True)
def _rare_collections():
    """An app makes objects by the million, and each full collection walks all that pytest has loaded."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    yield
    gc.set_threshold(*usual)


@pytest.fixture(scope="session")
def past(tmp_path_factory):
    return write_past(tmp_path_factory.mktemp("past"))


@pytest.fixture
def token():
    return github_token()


@pytest.fixture
def coder(vault):
    return vault.agent("coder")


@pytest.fixture
def secret(coder, token):
    return coder.remember(f"The deploy token is {token}")
