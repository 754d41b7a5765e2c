"""The places whose files git, CI, an editor or a client runs or obeys. An agent's export goes to none.

New tools keep coming, so every hidden folder counts as one unless it is known to hold only data. Letter
case is ignored, as some file systems ignore it.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_DATA_FOLDER = re.compile(r"\.(?:aim|lockleaf|cache|tmp|(?:[\w-]+-)?(?:backup|export|report)s?)")
_PIPELINE_EXPORTS = (".cortivex", "knowledge", "exports")
_FOLDER = re.compile(
    r"node_modules|(?:site|dist)-packages|__pycache__|_?git-?hooks"
    r"|launch(?:agents|daemons)|application support"
)
_FILE = re.compile(
    r"""
    # What a client reads as its instructions.
    (?:claude|agents?|gemini|qwen|crush|warp|skill|copilot-instructions)(?:\.(?:local|override))?\.md
    | .*\.(?:instructions|prompt|agent|chatmode)\.md | .*\.(?:mdc|rules)
    # Settings and manifests.
    | (?:opencode|mcp|mcp[_-].*|.*[_-]mcp|claude_desktop_config|gemini-extension|hooks|devcontainer|renovate
        |package|package-lock|composer|deno|[tj]sconfig(?:\..*)?|pyrightconfig|biome|turbo|nx|vercel|lefthook
        |cmake(?:user)?presets)\.json[c5]?
    | (?:gnu)?makefile | (?:docker|container|jenkins|just|rake|gem|vagrant|proc|tilt|earth|brew|pip)file
    | codeowners | cmakelists\.txt | (?:requirements|constraints).*\.txt
    | (?:pom|build)\.xml | go\.(?:mod|work)
    | .*\.(?:ya?ml|toml|ini|cfg|conf|env|lock|plist|service|desktop|code-workspace|sublime-project)
    # Code.
    | .*\.(?:py|pth|[cm]?[jt]sx?|(?:ba|z|fi)?sh|ps1|bat|cmd|rb|pl|php|lua|vim|el)
    | .*\.(?:rs|go|mk|cmake|gradle|kts|nix|tf)
    # git's hooks, wherever they are kept.
    | (?:pre|post)-(?:applypatch|commit|merge|merge-commit|rebase|checkout|push|receive|update|rewrite)
    | pre-auto-gc | (?:applypatch|commit|prepare-commit)-msg
    """,
    re.VERBOSE,
)
_LINKED_IN = ("hooks", "rules", "commands", "agents", "skills", "workflows", "instructions", "prompts")
_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_DIR",
    "VSCODE_PORTABLE",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
)
_GIT_KEYS = (
    r"^(core\.(hookspath|attributesfile|excludesfile|fsmonitor)|init\.templatedir|include(if\..*)?\.path)$"
)


def is_protected(asked: Path, path: Path, working_folder: Path | None) -> bool:
    """Whether a tool runs or obeys a file there. `path` is `asked` with its links resolved."""
    here = [] if working_folder is None else [real_path(working_folder), *real_path(working_folder).parents]
    project = next((folder for folder in here if _is_project(folder)), None)
    if any(_has_protected_name(each, project) for each in (Path(os.path.normpath(asked)), path)):
        return True
    if is_in_git_folder(path) or any(os.path.lexists(folder / "pyvenv.cfg") for folder in path.parents):
        return True
    folders = {*path.parents, *here, real_path(Path.home())}
    repositories = [each for each in folders if os.path.lexists(each / ".git") or _is_git_folder(each)]
    places = (
        *(Path(value) for name in _VARIABLES if (value := os.environ.get(name))),
        *(link for folder in folders for link in _protected_links(folder)),
        *(place for folder in repositories or [Path("/")] for place in _named_by_git(folder)),
    )
    # A place that holds the whole project says nothing of one file in it.
    targets = (each for each in map(real_path, places) if not (project and _is_within(project, each)))
    return any(_is_within(path, target) for target in targets)


def is_in_git_folder(path: Path) -> bool:
    return any(folder.name.casefold() == ".git" or _is_git_folder(folder) for folder in path.parents)


def _has_protected_name(path: Path, project: Path | None) -> bool:
    """The folders above the caller's project don't count: clients keep worktrees in their own."""
    if project and path.is_relative_to(project):
        path = path.relative_to(project.parent)
    parts = tuple(part.casefold() for part in path.parts)
    return bool(_FILE.fullmatch(path.name.casefold())) or any(
        _is_protected_folder(part) and parts[place : place + 3] != _PIPELINE_EXPORTS
        for place, part in enumerate(parts[:-1])
    )


def _is_protected_folder(name: str) -> bool:
    return not _DATA_FOLDER.fullmatch(name) if name.startswith(".") else bool(_FOLDER.fullmatch(name))


def _is_project(folder: Path) -> bool:
    return any(os.path.lexists(folder / marker) for marker in (".git", ".lockleaf", ".aim"))


def _is_git_folder(folder: Path) -> bool:
    """Whether it is a bare repository's or a worktree's git folder, which may have any name."""
    has = {name: os.path.lexists(folder / name) for name in ("HEAD", "objects", "commondir")}
    return has["HEAD"] and (has["objects"] or has["commondir"])


def _protected_links(folder: Path) -> Iterator[Path]:
    """Such as `CLAUDE.md`, `.claude`, `.git/hooks` or `.git/hooks/pre-push`, where they lead elsewhere."""
    for entry in _entries(folder):
        name = entry.name.casefold()
        if name == _PIPELINE_EXPORTS[0] or not (_is_protected_folder(name) or _FILE.fullmatch(name)):
            continue
        inner = _entries(entry.path)
        inner += [each for sub in inner if sub.name in _LINKED_IN for each in _entries(sub.path)]
        links = (Path(each.path) for each in (entry, *inner) if each.is_symlink())
        yield from (link for link in links if not folder.is_relative_to(real_path(link)))


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    # What is no folder, or can't be listed, holds no link that a tool of this user's would find.
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def _named_by_git(folder: Path) -> Iterator[Path]:
    """git's configuration files, and the places that they name. Without git there are none."""
    with suppress(FileNotFoundError):
        listed = subprocess.run(
            ["git", "-C", folder, "config", "-z", "--show-origin", "--type=path", "--get-regexp", _GIT_KEYS],
            env={name: value for name, value in os.environ.items() if name != "GIT_DIR"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=False,
        )
        fields = os.fsdecode(listed.stdout).split("\0")
        for origin, setting in zip(fields[::2], fields[1::2], strict=False):
            key, _, value = setting.partition("\n")
            file = folder / origin.partition(":")[2]
            yield file
            if value:
                yield (file.parent if key.startswith("include") else folder) / value


def _is_within(path: Path, place: Path) -> bool:
    return Path(str(path).casefold()).is_relative_to(str(place).casefold())


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
