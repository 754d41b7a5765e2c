import os

import pytest

from tests.clients.desk import Desk, why_absent


@pytest.fixture(scope="session")
def _real_clients():
    if reason := why_absent():
        (pytest.fail if os.environ.get("REQUIRE_CLIENTS") else pytest.skip)(reason)


@pytest.fixture
def desk(_real_clients, tmp_path, model):
    """The four clients and an unlocked vault, not yet connected."""
    desk = Desk(tmp_path, model)
    desk.init()
    yield desk
    desk.clean_up()
