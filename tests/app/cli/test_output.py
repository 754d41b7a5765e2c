"""What reaches a pipe or a terminal."""

import os
import signal
import termios

import pytest

from app.cli import layout
from tests.support import wait_for

TRICKY = "invoice\u202egpj.exe \U000e0041 \x9b2J"


def test_columns_are_straight_in_any_script():
    lines = layout.table(["NAME", "N"], [["数据库", 1], ["cafe\u0301", 2], ["🔑", 3]]).splitlines()
    assert lines == ["NAME    N", "数据库  1", "cafe\u0301    2", "🔑      3"]
    assert layout.fields({"名前": "a", "Id": "b"}).splitlines() == ["名前: a", "Id:   b"]


@pytest.mark.parametrize("form", ["json", "cytoscape", "graphml", "jsonl", "markdown", "dot"])
def test_an_export_spells_out_what_a_terminal_would_obey_and_loses_nothing(cli, vault, tmp_path, form):
    vault.agent().remember(TRICKY)
    document = cli("export", "-", "--format", form).out
    assert "invoice" in document
    assert document.isascii()
    if form != "dot":
        (tmp_path / "export").write_text(document)
        cli.json("import", tmp_path / "export", "--location", "global")
        assert TRICKY in vault.agent(project=None).texts("invoice")


@pytest.mark.parametrize("text", ["one line", "two\r\nlines"])
def test_a_secret_goes_into_a_pipe_exactly(cli, vault, text):
    secret = vault.agent().remember(text, title="Safe", level="secret")
    assert cli("reveal", secret, *cli.as_reviewer).out == text


def test_what_is_not_a_file_in_a_folder_is_named_as_skipped(cli, vault, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.md").write_text("- Builds use ninja")
    (folder / "b.md").symlink_to(folder / "a.md")
    os.mkfifo(folder / ".env")
    done = cli("import", folder)
    assert ".env:1: is not a regular file but a named pipe, so it was skipped" in done.err
    assert "b.md: it was skipped" in done.err
    assert vault.agent().texts() == ["Builds use ninja"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_app_restores_the_terminal(terminal, vault, number):
    app = terminal()
    app.answer("assphrase", "")
    cooked = termios.ICANON | termios.ECHO
    wait_for(lambda: not termios.tcgetattr(app._keyboard)[3] & cooked)
    app.process.send_signal(number)
    assert app.finish() == 128 + number
    assert termios.tcgetattr(app._keyboard)[3] & cooked == cooked
    for mode in (1000, 1049):  # The mouse, and the alternate screen.
        assert app.screen.rindex(f"\x1b[?{mode}l") > app.screen.rindex(f"\x1b[?{mode}h")


def test_the_app_ends_when_its_terminal_hangs_up(terminal, vault):
    app = terminal()
    app.answer("assphrase", "")
    with open(os.devnull) as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), app._keyboard)
    assert app.process.wait(30) == 128 + signal.SIGHUP
