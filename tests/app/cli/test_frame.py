"""What every command shares: options, errors, streams and start-up."""

import json
import os
import subprocess
import sys
import unicodedata
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.admin import control
from app.cli import prompts, streams
from tests.support import LOCKLEAF
from vault.errors import Invalid
from vault.model.display import printable


def test_version_and_help(cli):
    assert cli("--version").out == f"lockleaf {version('lockleaf')}\n"
    done = cli("-h")
    assert done.status == 0
    assert "Store a memory" in done.out
    assert "Example:" in done.out


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["remeber", "x"], "'remember'"),
        (["recall", "--limt=3"], "--limit"),
        (["approvals"], "lockleaf approvals --help"),
        (["remember"], "TEXT"),
        (["reveal", "abc"], "--reason"),
        (["status", "--agent", " "], "--agent"),
        (["approvals", "approve", "abc", "--for", "soon"], "15m"),
        (["mcp", "--passphrase-file", "x"], "takes no passphrase"),
    ],
)
def test_wrong_usage_exits_with_2_and_says_what_to_do(cli, arguments, advice):
    assert advice in cli.error(*arguments, status=2)["message"]


@pytest.mark.parametrize("words", [["the", "pin", "is", "Zebra77"], ["-----Zebra77-----"], ["-Zebra77"]])
def test_wrong_usage_never_quotes_the_text(cli, words):
    assert "Z" not in cli.error("remember", *words, status=2)["message"]


@pytest.mark.parametrize("arguments", [[], ["demo"]])
def test_the_app_needs_a_terminal(cli, arguments):
    assert "needs a terminal" in cli.error(*arguments)["message"]


def test_an_unforeseen_fault_shows_its_place_and_not_its_message(cli, monkeypatch):
    def break_down(*_):
        raise KeyError("a remembered text")

    monkeypatch.setattr(control, "status", break_down)
    message = cli.error("status")["message"]
    assert "KeyError at test_frame.py" in message
    assert "remembered" not in message


def test_a_missing_project_folder_is_named(cli):
    assert "nowhere does not exist" in cli.error("status", "--project", "nowhere")["message"]


@pytest.mark.parametrize("arguments", [["status"], ["--help"], ["recall", "--json"]])
def test_a_closed_pipe_ends_it_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([LOCKLEAF, *arguments], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 1
    assert "Error" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["mcp", "--help"], {"pydantic", "cryptography", "rich"}),
        (["recall", "port"], {"cryptography", "rich", "mcp"}),
        (["--help"], {"mcp", "huggingface_hub"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    script = f"import sys, app.cli.main as m; m.run({arguments}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "click" in loaded
    assert not loaded & {*unwanted, "textual", "numpy", "sqlcipher3", "onnxruntime"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n", "\r", "\r\n\r\na note\r\n"])
def test_a_passphrase_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "file").write_bytes(f" crème brûlée {ending}".encode(encoding))
    assert prompts.first_line(tmp_path / "file", "passphrase") == " crème brûlée "


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"\nsecond line", "empty"), (b"cr\xe8me", "UTF-8"), (None, "cannot read")],
)
def test_an_unusable_passphrase_file_is_explained(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "file").write_bytes(data)
    with pytest.raises(Invalid, match=cause):
        prompts.first_line(tmp_path / "file", "passphrase")


def test_printable_spells_out_what_a_terminal_would_obey():
    assert printable("a\x1b[2J\rb\u202ec\x9b\U000e0041") == r"a\x1b[2J\rb\u202ec\x9b\U000e0041"
    assert printable("Đà Nẵng\r\n\t连接池 👩\u200d💻") == "Đà Nẵng\n\t连接池 👩\u200d💻"
    assert printable("one\ntwo\tthree", one_line=True) == "one ↵ two three"


@given(st.text(st.characters(categories=["Cc", "Cs", "Cf", "Zl", "Zp", "Ll"])))
def test_one_printable_line_has_no_control_character(text):
    line = printable(text, one_line=True)
    assert not {unicodedata.category(letter) for letter in line} & {"Cc", "Cs", "Zl", "Zp"}
    assert printable(line) == line


def test_json_is_exact_and_safe_on_a_terminal(capsys):
    text = "★\x1b\x9b\u202e\U000e0041"
    streams.print_json(text)
    out = capsys.readouterr().out
    assert json.loads(out) == text
    assert printable(out) == out
