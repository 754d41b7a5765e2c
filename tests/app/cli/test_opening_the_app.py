import pytest

from app.cli.commands import tui


@pytest.mark.parametrize(("options", "name"), [((), "reviewer"), (("--agent", "me"), "me")])
def test_the_app_acts_in_the_name_of_the_person(cli, monkeypatch, options, name):
    opened = []
    monkeypatch.setattr(tui, "require_terminal", lambda: None)
    monkeypatch.setattr("app.tui.launch.run_app", lambda home, identity: opened.append(identity.agent))
    cli(*options)
    assert opened == [name]
