import pytest
from textual.widgets import Input, TextArea

from tests.app.tui.staging import write_past
from tests.credentials import github_token


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("textual.constants.TEXTUAL_ANIMATIONS", "none")
    monkeypatch.setattr(Input.cursor_blink, "_default", False)
    monkeypatch.setattr(TextArea.cursor_blink, "_default", False)
    monkeypatch.setattr("widgets.choice_dialog.ARMING_SECONDS", 0.01)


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
