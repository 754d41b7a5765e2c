import pytest

from app.tui.settings import THEME, Settings
from themes.builtin import DARK, LIGHT
from vault.errors import Invalid


def write(name, text, encoding="utf-8"):
    path = Settings.load().folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_theme_is_complete_however_it_is_saved(encoding):
    write("themes/Paper.yml", "Base: Light\r\n\r\nprimary: #AA3300 # rust\r\nseries_2: Teal\r\n", encoding)
    write("settings.yaml", "Theme: paper\r\nlock-after-minutes: 30 min\r\n", encoding)
    settings = Settings.load()
    paper = settings.palettes[-1]
    assert (settings.problems, settings.theme, settings.lock_after_minutes) == ([], "Paper", 30)
    assert (paper.primary, paper.background, paper.dark) == ("#aa3300", LIGHT.background, False)
    assert paper.variables()["series-2"] == "#008080"


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        (
            "themes/a.yaml",
            "base: dark\nprimry: red",
            "line 2: primry is no part of a theme; did you mean pri",
        ),
        ("themes/a.yaml", "primary: reddish", "line 1: primary is not a solid colour"),
        ("themes/a.yaml", "primary: [1]", "line 1: primary is not a solid colour"),
        ("themes/a.yaml", "base: sepia", "base must be one of dark, light, contrast"),
        ("themes/a.yaml", "", "must hold one theme"),
        ("themes/dark.yaml", "primary: red", "rename the file"),
        ("settings.yaml", "theme: gone", "line 1: theme must be one of dark"),
        ("settings.yaml", "lock_after_minutes: -1", "must be a number of minutes"),
        ("settings.yaml", "lock: 5", "lock is no setting"),
        ("settings.yaml", "theme: [", "is not valid YAML"),
    ],
)
def test_a_fault_is_named_and_leaves_the_defaults(name, text, problem):
    path = write(name, text)
    settings = Settings.load()
    [error] = settings.problems
    assert problem in error.message and str(path) in error.message
    assert (settings.theme, settings.lock_after_minutes, len(settings.palettes)) == (DARK.name, 15, 3)


def test_saving_keeps_what_the_person_wrote():
    path = write("settings.yaml", "# mine\ntheme: dark\nlock_after_minutes: 0\n")
    Settings.load().remember(THEME, "light")
    assert path.read_text() == "# mine\ntheme: light\nlock_after_minutes: 0\n"
    path.write_text("a: [")
    with pytest.raises(Invalid):
        Settings.load().remember(THEME, "light")
    assert path.read_text() == "a: ["
