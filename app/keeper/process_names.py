"""What a person would call a process, and what part it plays.

A command line may hold a credential. All that is taken from one is the name of a script that exists, of a
module, or of a Lockleaf command.
"""

import os
import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import PurePath
from typing import NamedTuple

from vault.model.display import clipped


class Role(Enum):
    PROGRAM = auto()
    WRAPPER = auto()
    """Only runs a command for its parent."""
    HOST = auto()
    """Unrelated programs run in it."""
    SYSTEM = auto()
    """Outlives every client, and adopts orphans."""


class Description(NamedTuple):
    name: str
    role: Role


_ROLES = {
    Role.WRAPPER: re.compile(
        r"(a|ba|c|da|fi|k|mk|tc|z)?sh|nu|pwsh|xonsh|elvish|busybox|env|sudo|doas|su|login|nice|nohup|setsid"
        r"|stdbuf|g?time(out)?|xargs|flock|caffeinate|direnv|mise|g?make|just|uvx?|pipx|poetry|np[mx]|pnpm|yarn"
        r"|bunx|bwrap|unshare|firejail|.*sandbox.*|lockleaf"
    ),
    Role.HOST: re.compile(
        r"tmux.*|screen|zellij|dtach|abduco|script|sshd.*|mosh-server|.*term(inal|inator)?(2|-.*|server.*)?"
        r"|konsole|kitty|alacritty|ghostty|foot|tilix|u?rxvt|st|warp|hyper|ptyxis.*|kgx|gnome-shell"
        r"|plasmashell|(code|codium|cursor|windsurf)( helper.*|-server)?|electron|zed(-editor)?"
        r"|n?vim|emacs.*|idea|pycharm"
    ),
    Role.SYSTEM: re.compile(
        r"init|systemd|launchd|(docker|dumb)-init|tini|runsv|s6-.*|supervisord|containerd.*|conmon|crond?|atd"
        r"|relay.*|sessionleader|unknown"
    ),
}
_INTERPRETER = re.compile(r"(python|pypy|node|nodejs|bun|deno|ruby|perl)[\d.]*t?", re.IGNORECASE)
_MODULE = re.compile(r"[A-Za-z_][\w.]{0,60}")
_INLINE_CODE = {"-c", "-e", "-p", "--eval", "--print", "-"}
_PRELOADS = {"-r", "--require", "--import", "--loader", "--env-file"}
_ENTRY_POINTS = {"cli", "index", "main", "__main__"}
_BUILD_FOLDERS = {"bin", "dist", "build", "lib", "src", "out", "bundle"}
_PACKAGES = {"claude-code": "claude", "gemini-cli": "gemini", "lockleaf_launcher": "lockleaf"}
_COMMANDS = {"mcp", "reveal", "run", "secret", "export", "remember", "import", "forget", "demo"}
_LONGEST_NAME = 40


def describe(title: str, executable: str, words: Sequence[str], folder: str) -> Description:
    """`title` is the system's name for the process, and `words` its command line. Any may be empty."""
    binary = PurePath(executable).name
    # A program can put its arguments in its title, as npm does.
    name = title if title == binary else title.partition(" ")[0].strip("-:")
    started_as = PurePath(words[0].partition(" ")[0]).name if words else ""
    if not any(map(str.isalpha, name)):
        name = started_as or name or "unknown"  # A binary that is named after its version.
    arguments: Sequence[str] = ()
    if words and _INTERPRETER.fullmatch(PurePath(words[0]).name):
        name, arguments = _script(words[1:], folder) or (PurePath(words[0]).name, ())
    name = _PACKAGES.get(name, name)
    role = _role(name)
    if role is Role.PROGRAM and _role(binary) is Role.WRAPPER:
        role = Role.WRAPPER  # A shell script has a name of its own.
    if name == "lockleaf" and (command := next((word for word in arguments if word in _COMMANDS), None)):
        name = f"{name} {command}"
    return Description(clipped(os.fsencode(name).decode(errors="replace"), _LONGEST_NAME), role)


def _role(name: str) -> Role:
    return next((role for role, names in _ROLES.items() if names.fullmatch(name.lower())), Role.PROGRAM)


def _script(words: Sequence[str], folder: str) -> tuple[str, Sequence[str]] | None:
    """What an interpreter runs, and the words after it."""
    for place, (before, word) in enumerate(zip(["", *words], words, strict=False), 1):
        if word in _INLINE_CODE:
            break
        if before == "-m":
            return (word.partition(".")[0], words[place:]) if _MODULE.fullmatch(word) else None
        # Unlike `Path.is_file`, this takes a word of any length.
        if before not in _PRELOADS and os.path.isfile(path := PurePath(folder or "/", word)):  # noqa: PTH113
            folders = (part for part in reversed(path.parent.parts) if part not in _BUILD_FOLDERS)
            is_packaged = path.stem in _ENTRY_POINTS and {"node_modules", "site-packages"} & {*path.parts}
            return next(folders) if is_packaged else path.stem, words[place:]
    return None
