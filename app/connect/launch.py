"""How another program starts this Lockleaf, with no shell and a PATH of its own."""

import os
import sys
from pathlib import Path

import lockleaf_launcher
from app.connect import places
from vault.home import HOME_VARIABLE, Home


def launcher() -> list[str]:
    return [sys.executable, "-P", lockleaf_launcher.__file__]


def installed_command() -> list[str]:
    script = Path(sys.executable).with_name("lockleaf")
    return [str(_link_to(script) or script)] if script.is_file() else launcher()


def _link_to(script: Path) -> Path | None:
    """An upgrade may remove the script's own folder, and point the link at the next version's."""
    on_path = (Path(folder, script.name) for folder in os.get_exec_path() if Path(folder).is_absolute())
    for path in (*on_path, Path(sys.argv[0]).absolute()):
        real = os.path.realpath(path)
        if real == os.path.realpath(script) and os.path.normpath(path) != real:
            return path
    return None


def home_variables(home: Home) -> dict[str, str]:
    """The variables that name the vault. One moved by XDG_DATA_HOME too: clients don't pass that on."""
    data = "Library/Application Support" if places.is_macos() else ".local/share"
    return {} if home.root == (Path.home() / data / "lockleaf").resolve() else {HOME_VARIABLE: str(home.root)}


def command_with_home(home: Home) -> list[str]:
    """The command with the vault named in it, for settings that have no field for the environment."""
    variables = [f"{name}={value}" for name, value in home_variables(home).items()]
    return [*(["/usr/bin/env", *variables] if variables else []), *installed_command()]


def arguments_after(words: list[str], command: str) -> list[str] | None:
    """What follows `lockleaf COMMAND`, or None if the words run something else."""
    for place, word in enumerate(words[:-1]):
        if Path(word).name in ("lockleaf", "lockleaf_launcher.py") and words[place + 1] == command:
            return words[place + 2 :]
    return None


def split_option(arguments: list[str], option: str) -> tuple[list[str], list[str]]:
    """An option's values, and the other arguments."""
    values, others = [], []
    remaining = iter(arguments)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name == option:
            values.append(value if equals else next(remaining, ""))
        else:
            others.append(word)
    return values, others
