import pytest

from tests.app.cli.conftest import cli  # noqa: F401
from tests.faults.support import KeeperProcess
from tests.vault.maintenance.sync.conftest import replicas  # noqa: F401


@pytest.fixture
def keeper(tmp_path, model):
    process = KeeperProcess(tmp_path)
    process.start()
    yield process
    process.stop()
