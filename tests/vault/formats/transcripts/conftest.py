import pytest

from tests.transcripts import WRITERS


@pytest.fixture(params=WRITERS)
def session(request, tmp_path):
    return WRITERS[request.param](tmp_path)
