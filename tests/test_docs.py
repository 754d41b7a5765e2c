"""The help and the manual keep up with the commands, the dependencies and the source tree."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from app.cli.main import lockleaf
from app.cli.session import Session

ROOT = Path(__file__).parent.parent


def commands(command=lockleaf, path="lockleaf"):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


COMMANDS = dict(commands())


@pytest.mark.parametrize("path", COMMANDS)
def test_a_command_has_help_and_a_place_in_the_manual(path):
    assert COMMANDS[path].help
    assert path in COMMANDS[path].example
    assert re.search(rf"`{path}[ `]", (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", COMMANDS)
def test_a_commands_examples_use_its_real_flags(path):
    for line in COMMANDS[path].example.splitlines():
        words = shlex.split(re.split(" [<>] ", line)[0])
        words = words[words.index("lockleaf") :]
        length = max(count for count in (1, 2, 3) if " ".join(words[:count]) in COMMANDS)
        command = COMMANDS[" ".join(words[:length])]
        command.make_context(path, words[length:], obj=Session()).close()


def test_each_dependency_has_its_licence_noted():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = {re.match(r"[\w.-]+", requirement)[0].lower() for requirement in project["dependencies"]}
    rows = re.findall(
        r"^\| (`.*?) \|", (ROOT / "docs/internals/development.md").read_text(encoding="utf-8"), re.M
    )
    noted = re.findall(r"[\w.-]+", " ".join(rows))
    assert names - set(noted) == set()


SOURCE_PATH = re.compile(r"`((?:app|vault|widgets|themes|tests|bench|docs|\.ci)/[\w./-]*)`")
MADE_BY_THE_READER = {
    "app/cli/commands/words.py",
    "tests/app/cli/test_words.py",
    "tests/formats/format_5/",
    "themes/paper.yaml",
    "vault/features/words.py",
    "vault/operations/words.py",
    "vault/storage/schema_5.py",
}


def test_each_source_path_in_the_manual_exists():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    named = {path for page in pages for path in SOURCE_PATH.findall(page.read_text(encoding="utf-8"))}
    assert {path for path in named if not (ROOT / path).exists()} == MADE_BY_THE_READER
    assert [path for path in MADE_BY_THE_READER if not (ROOT / path).parent.is_dir()] == []
