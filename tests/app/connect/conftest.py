import pytest

from app.cli import prompts
from tests.app.cli.conftest import cli, terminal  # noqa: F401
from tests.app.connect.homes import use_home


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setattr(prompts, "has_terminal", lambda: False)
    return use_home(tmp_path / "user", monkeypatch)
