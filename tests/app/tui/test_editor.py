from pathlib import Path

import pytest

from app.tui.editor import editor_command, locate
from vault.errors import Denied, Invalid, NotFound


@pytest.mark.parametrize(
    ("setting", "line", "command"),
    [
        ("vim", "47", ["vim", "+47", "/p/a.py"]),
        ("/usr/bin/nano -w", "47-52", ["/usr/bin/nano", "-w", "+47", "/p/a.py"]),
        ("code --wait", "47", ["code", "--wait", "--goto", "/p/a.py:47"]),
        ("'/my apps/hx'", "47", ["/my apps/hx", "/p/a.py:47"]),
        ("pycharm.sh", "47", ["pycharm.sh", "--line", "47", "/p/a.py"]),
        ("unheard-of", "47", ["unheard-of", "/p/a.py"]),
        ("vim", "near the top", ["vim", "/p/a.py"]),
        ("vim", None, ["vim", "/p/a.py"]),
    ],
)
def test_each_editor_gets_the_line_in_its_own_way(monkeypatch, setting, line, command):
    monkeypatch.setenv("VISUAL", setting)
    monkeypatch.setenv("EDITOR", "ed")
    assert editor_command(Path("/p/a.py"), line) == command


@pytest.mark.parametrize(("setting", "complaint"), [(" ", "no editor is set"), ("'vim", "unclosed quote")])
def test_an_unusable_editor_setting_is_explained(monkeypatch, setting, complaint):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", setting)
    with pytest.raises(Invalid, match=complaint):
        editor_command(Path("/p/a.py"), "1")


def test_only_files_inside_the_project_are_found(tmp_path):
    project, other, outside = tmp_path / "shop", tmp_path / "clone", tmp_path / "shop-notes"
    for file in (project / "-R", other / "new.py", outside):
        file.parent.mkdir(exist_ok=True)
        file.touch()
    (project / "link").symlink_to(outside)
    folders = [str(project), str(other)]
    assert locate(folders, "-R") == (project / "-R").resolve()
    assert locate(folders, "new.py") == (other / "new.py").resolve()
    for name in ("../shop-notes", str(outside)):
        with pytest.raises(Denied, match="outside"):
            locate(folders, name)
    with pytest.raises(Denied, match="outside"):
        locate([str(project)], "link")
    for name in ("gone.py", "."):
        with pytest.raises(NotFound, match="no such file"):
            locate(folders, name)
    with pytest.raises(Invalid):
        locate(folders, "a\0b")
    with pytest.raises(NotFound, match="no project folder"):
        locate([], "a.py")
