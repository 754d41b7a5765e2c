from pathlib import Path

import pytest
from platformdirs import user_data_dir

from vault.home import Home


@pytest.mark.parametrize("moved", [None, "", " ", "/srv/data", "/srv/data/", " /srv/data ", "data", "~/data"])
def test_the_usual_home_is_the_platforms_data_folder(moved, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("LOCKLEAF_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    if moved is not None:
        monkeypatch.setenv("XDG_DATA_HOME", moved)
    assert Home.from_environment().root == Path(user_data_dir("lockleaf")).expanduser().resolve()
