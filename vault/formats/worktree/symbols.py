"""Which named symbols a worktree has lost: the repository defined them, and now no code has the word."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from vault.formats.worktree.git import PATCH, Git
from vault.formats.worktree.history import removals

_MOST_COMMITS = 1000
_MOST_RENAMES = 5
_MOST_NAMES = 10_000
_LARGEST_FILE = 1 << 20
_SMALL_HUNK = 8
_ENDINGS = "py js jsx mjs cjs ts tsx vue svelte go rs java kt scala cs swift rb php c h cc cpp hpp ex sh"
_FOREIGN = [f":(exclude,glob)**/{part}" for part in ("node_modules/**", "vendor/**", "*.min.js")]
_SOURCE = [*(f"*.{ending}" for ending in _ENDINGS.split()), *_FOREIGN]
_ALL_BUT_PROSE = [f":(exclude,icase)*.{ending}" for ending in ("md", "mdc", "mdx", "rst", "txt", "adoc")]
_DEFINITION = re.compile(
    r"[ \t]*(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|final"
    r"|abstract|async|unsafe|sealed|data|override) )*"
    r"(?:def|defp|class|function\*?|func(?: \([^)]*\))?|fn|fun|struct|enum|trait|interface"
    r"|type|record|#define)"
    r" ([A-Za-z_$][\w$]*)"
    r"|(?:(?:export|pub) )?(?:const|let|var|static) ([A-Za-z_$][\w$]*)"
    r"|([A-Za-z_]\w*)(?:: [^=]+)? = "
    # A method or a C function, which no keyword announces.
    r"|[ \t]*(?:[\w<>\[\],*]+ \*?){0,5}([A-Za-z_]\w*)\([^()'\"]*\)(?:: [^={]+| throws [\w, ]+)? ?\{\s*$"
)
_COMMENT = re.compile(r"\s*(?:#(?!define|\[)|//|/\*|\* )")
_LONGEST_LINE = 300


def lost_symbols(git: Git, head: str, names: Collection[str]) -> dict[str, str]:
    """Why each lost one is stale, in words."""
    homes = _homes(git, head, names)
    renames: dict[str, str] = {}
    for name in names:
        if not homes[name]:
            removed = removals(git, head, _removed, _MOST_COMMITS)
            if name in removed:
                renames[name] = removed[name]
                for _ in range(_MOST_RENAMES):
                    renames[name] = removed.get(renames[name]) or renames[name]
        elif not any(_has(_working_text(git, path, name), name) for path in homes[name]):
            renames[name] = _uncommitted(git, head, homes[name][0]).get(name, "")
    asked = {*renames, *renames.values()} - {""}
    lines = _lines_with(git, asked, "--untracked", "--", *_ALL_BUT_PROSE)
    code = "\n".join(line for _, line in lines if not _COMMENT.match(line))
    return {
        name: f"{name} was renamed to {new}"
        if new and _has(code, new)
        else f"{name} is no longer in the code"
        for name, new in renames.items()
        if not _has(code, name)
    }


def _has(text: str, name: str) -> bool:
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _defined_by(line: str) -> str | None:
    found = _DEFINITION.match(line[:_LONGEST_LINE])
    return found[found.lastindex or 0] if found else None


def _lines_with(git: Git, names: Collection[str], *where: str) -> Iterator[tuple[str, str]]:
    """Each line that has one of the words, after its file."""
    options = ("-z", "-I", "-w", "-F", "--no-color", "--no-line-number", "--no-textconv", "-f", "-")
    for found in git("grep", *options, *where, given=names).split("\n") if names else ():
        path, _, line = found.partition("\0")
        yield path, line


def _homes(git: Git, head: str, names: Collection[str]) -> dict[str, list[str]]:
    """The files that define each name at the head."""
    known = _known_homes(git, head)
    homes = {name: known.get(name, []) for name in names}
    new = {name for name in names if name not in known}
    found = defaultdict(list)
    for path, line in _lines_with(git, new, head, "--", *_SOURCE):
        found[_defined_by(line)].append(path.removeprefix(f"{head}:"))
    homes |= {name: found[name] for name in new}
    if len(known) < _MOST_NAMES:
        known.update({name: homes[name] for name in new})
    return homes


@lru_cache(maxsize=8)
def _known_homes(_git: Git, _head: str) -> dict[str, list[str]]:
    return {}


def _working_text(git: Git, path: str, unknown: str = "") -> str:
    """`unknown` stands for a file that is not to be read, or that a sparse checkout leaves out."""
    file = git.top / path
    if git.leads_outside(path):
        return unknown
    if not file.is_file():
        return unknown if git("ls-files", "-t", "--", f":(literal){path}").startswith("S") else ""
    return unknown if file.stat().st_size > _LARGEST_FILE else file.read_text("utf-8", "replace")


def _uncommitted(git: Git, head: str, path: str) -> dict[str, str]:
    old, new = git("cat-file", "blob", f"{head}:{path}"), _working_text(git, path)
    return _removed_in("\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")))


def _removed(git: Git, commits: list[str]) -> dict[str, dict[str, str]]:
    patches = git(*PATCH, "--stdin", "--diff-filter=DM", "--", *_SOURCE, given=commits)
    parts = re.split(r"^([0-9a-f]{40,64})$", patches, flags=re.MULTILINE)
    return dict(zip(parts[1::2], map(_removed_in, parts[2::2]), strict=True))


def _removed_in(patch: str) -> dict[str, str]:
    """Each definition that a patch removes, with its new name if a small hunk changes only that."""
    removed: dict[str, str] = {}
    for hunk in patch.split("\n@@")[1:]:
        lines = hunk.partition("\ndiff ")[0].split("\n")[1:]
        added = [line[1:] for line in lines if line[:1] == "+"] if len(lines) <= _SMALL_HUNK else []
        for line in lines:
            if line[:1] == "-" and (name := _defined_by(line[1:])):
                same = (new for each in added if (new := _defined_by(each)) and new != name
                        and each == line[1:].replace(name, new))  # fmt: skip
                removed[name] = next(same, removed.get(name, ""))
    return removed
