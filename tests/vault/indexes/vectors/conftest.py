import pytest

from tests.vault.indexes.vectors.support import index_of, unit_vectors
from vault.indexes.vectors import index as index_module


@pytest.fixture
def eager_graph(monkeypatch):
    """Searches use the graph at sizes that are quick to build."""
    monkeypatch.setattr(index_module, "_ROWS_PER_CANDIDATE", 1)


@pytest.fixture
def vectors():
    return unit_vectors(2000)


@pytest.fixture
def linked(vectors, eager_graph):
    index = index_of(vectors)
    assert index.link_some(5000) == len(vectors)
    return index
