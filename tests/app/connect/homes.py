from app.connect import places

_OVERRIDES = (
    "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME OPENCODE_CONFIG OPENCODE_CONFIG_DIR VSCODE_PORTABLE "
    "WSL_DISTRO_NAME XDG_CONFIG_HOME XDG_DATA_HOME"
)


def use_home(folder, monkeypatch):
    """Keeps a test away from the real clients' files."""
    folder.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr(places, "is_macos", lambda: False)
    for variable in _OVERRIDES.split():
        monkeypatch.delenv(variable, raising=False)
    return folder
