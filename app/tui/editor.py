"""Opens a project's file in the person's editor.

The file's name is an agent's text. No shell sees it, it is passed as an absolute path so that it can't be
an option, and it must lie inside the project once every link is resolved.
"""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from app.tui.background import in_thread
from vault.errors import Denied, Invalid, NotFound, Unavailable

_SYNTAXES = {
    "vi vim nvim gvim mvim view vis nvi nano pico emacs emacsclient micro kak joe jed mg ne mcedit gedit "
    "geany editor sensible-editor": ("+{line}", "{file}"),
    "code code-insiders codium vscodium cursor windsurf": ("--goto", "{file}:{line}"),
    "subl sublime_text zed zeditor hx helix": ("{file}:{line}",),
    "idea pycharm webstorm goland clion phpstorm rubymine rider kate mate": ("--line", "{line}", "{file}"),
}


async def edit(app: App[Any], folders: Sequence[str], file: str, line: str | None) -> None:
    command = editor_command(await in_thread(locate, folders, file), line)
    try:
        # This blocks on purpose: the editor has the terminal, and nothing may draw on it.
        with app.suspend():
            # ctrl+c is meant for the editor.
            interrupt = signal.signal(signal.SIGINT, lambda *_: None)
            try:
                problem = _run(command)
            finally:
                signal.signal(signal.SIGINT, interrupt)
    except SuspendNotSupported:
        problem = await in_thread(_run, command)
    if problem:
        raise Unavailable(problem)


def locate(folders: Sequence[str], file: str) -> Path:
    if not folders:
        raise NotFound("that file has no project folder on this machine, so it can't be opened")
    is_inside = False
    for folder in folders:
        try:
            root = Path(folder).resolve()
            path = (root / file).resolve()
            if path.is_relative_to(root):
                is_inside = True
                if path.is_file():
                    return path
        except (OSError, ValueError, RuntimeError):
            raise Invalid("what is given as the file is not a name that can be opened") from None
    if is_inside:
        raise NotFound(f"{folders[0]} has no such file; it may have moved, or be on another branch")
    raise Denied("that file lies outside its project's folder, so it was not opened")


def editor_command(file: Path, line: str | None) -> list[str]:
    setting = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not setting:
        raise Invalid("no editor is set; set $VISUAL or $EDITOR, and start Lockleaf again")
    try:
        program = [setting] if os.path.isfile(setting) else shlex.split(setting)  # noqa: PTH113 (never raises)
    except ValueError:
        raise Invalid("the editor in $VISUAL or $EDITOR has an unclosed quote; correct it") from None
    # Of a range such as 47-52, the first line.
    number = re.match(r"L?0*([1-9][0-9]{0,8})", line or "")
    name = Path(program[0]).name.lower().partition(".")[0]
    syntax = next((words for names, words in _SYNTAXES.items() if name in names.split()), None)
    if number is None or syntax is None:
        return [*program, str(file)]
    return [*program, *(word.format(file=file, line=number[1]) for word in syntax)]


def _run(command: list[str]) -> str | None:
    """Returns what went wrong, since an exception would leave the app suspended."""
    try:
        status = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"can't start {command[0]} ({error.strerror}); check $VISUAL and $EDITOR"
    return f"{command[0]} ended with status {status}" if status else None
