import pytest

from tests.vault.maintenance.sync.support import Replicas


@pytest.fixture
def replicas(tmp_path, model):
    replicas = Replicas(tmp_path)
    yield replicas
    replicas.stop()


@pytest.fixture
def pair(replicas):
    return replicas.add(), replicas.add()
