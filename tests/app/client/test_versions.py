from types import SimpleNamespace

import pytest

from app.admin import control
from app.client import versions
from vault.errors import Invalid


@pytest.mark.parametrize(
    ("keeper", "word"),
    [("0.9.0", "older"), ("0.10.0rc1", "older"), (None, "older"), ("0.10.1", "newer"), ("1.0.0", "newer")],
)
def test_versions_are_compared_as_numbers(monkeypatch, keeper, word):
    monkeypatch.setattr(versions, "RUNNING", "0.10.0")
    assert word in versions.mismatch(keeper)
    assert versions.mismatch("0.10.0") is None


def test_an_older_keeper_goes_on_serving_and_is_explained(vault, monkeypatch):
    monkeypatch.setattr("app.keeper.session.versions", SimpleNamespace(RUNNING="0.0.1"))
    agent = vault.agent()
    agent.remember("Staging uses port 8443")
    with pytest.raises(Invalid, match="older Lockleaf .0.0.1.*lockleaf lock"):
        agent.do("recall", added_later=True)
    assert agent.version_mismatch in control.status(vault.home, agent.identity).problems
