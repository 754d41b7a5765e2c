"""What a text says about the present state of a repository, and whether git agrees."""

import re
from typing import NamedTuple

from vault.operations.briefing import LiveGit
from vault.text.cues.statements import claims
from vault.text.cues.transience import SHA, is_past, is_report, plain

_HEAD = "head"
_SHORT = 12
_NAME = r"(?<![\w./#-])(?P<ref>\w[\w./-]{0,100}(?<![./]))"
_TIP = r"(?:head|tip|(?:latest|current|newest|last) (?:commit|sha))(?:[ _](?:sha|commit|hash))?"
_LINK = (
    r"(?:(?:[ :=@>\u2192(-]|\b(?:is|has|now|currently|still|exact|exactly|at|to|points|pointing|sits|moved"
    rf"|advanced|commit|sha|hash|on)\b){{1,16}})(?P<sha>{SHA})"
)
_AT_COMMIT = (
    re.compile(rf"\b{_TIP} (?:of|on) (?:the )?(?:branch )?{_NAME}(?: branch)?{_LINK}"),
    re.compile(rf"{_NAME}(?: branch)?(?:'s)? {_TIP}{_LINK}"),
    re.compile(rf"{_NAME}(?: branch)?{_LINK}"),
)
_OWN_HEAD = re.compile(rf"\b(?:{_TIP}|we are|we're|i am|i'm|checked out){_LINK}")
_OTHER_HEAD = re.compile(r"\b(?:pr|mr|pull request|merge request|review|upstream|submodule)\b|#\d")
_ON_BRANCH = re.compile(
    r"\b(?:(?:current|active|checked[ -]out|working) (?:git )?branch(?: is(?: now)?| ?[:=]) ?"
    r"|(?:currently|we are|we're|i am|i'm|head is|^working)(?: now| currently| working)* on "
    r"(?:(?:the )?branch |the (?=\S+ branch)|(?=(?:main|master|develop|\w+/\S+)(?:$|[ ,]))))"
    rf"{_NAME}(?=$|[,)]| (?:branch|at|and|with|now|for)\b| \()"
)
_CUE = re.compile(r"[0-9a-f]{7}|branch| on (?:main|master|develop|\w+/)")
_A_COMMIT = re.compile(SHA)
_NO_NAME = re.compile(
    r"head|tip|commit|sha|hash|is|at|on|to|the|a|and|our|my|current|exact|latest|newest|last|local|git|repo"
    r"|now|currently|still|points|pointing|moved|are|am|re|m|out|with|worktree|branch"
)


class Claim(NamedTuple):
    ref: str
    sha: str | None
    """None says that `ref` is the branch checked out."""


def git_claims(text: str) -> list[Claim]:
    """What a text claims about git. A `ref` may be any word; only git can tell whether it is a branch."""
    text = plain(text[:4000])
    found: list[Claim] = []
    for sentence in claims(text) if _CUE.search(text) else []:
        if not is_report(sentence) or is_past(sentence):
            continue
        if on_branch := _ON_BRANCH.search(sentence):
            found.append(Claim(on_branch["ref"], None))
        if _A_COMMIT.search(sentence):
            found += _commits_in(sentence)
    return found


def contradiction(text: str, git: LiveGit, refs: dict[str, str]) -> str | None:
    """What git says instead. `refs` are git's, by their names in lower case."""
    for ref, sha in git_claims(text):
        if sha is None:
            if ref != (git.branch or "").lower():
                return f"the worktree is on {git.branch}" if git.branch else "the head is detached"
        elif (live := git.head if ref == _HEAD else refs.get(ref)) and not live.startswith(sha):
            return f"{'HEAD' if ref == _HEAD else ref} is at {live[:_SHORT]}"
    return None


def _commits_in(sentence: str) -> list[Claim]:
    by_sha: dict[str, Claim] = {}
    for pattern in _AT_COMMIT:
        for said in pattern.finditer(sentence):
            if not _NO_NAME.fullmatch(said["ref"]):
                by_sha.setdefault(said["sha"], Claim(said["ref"].removeprefix("refs/heads/"), said["sha"]))
    if not _OTHER_HEAD.search(sentence):
        for said in _OWN_HEAD.finditer(sentence):
            by_sha.setdefault(said["sha"], Claim(_HEAD, said["sha"]))
    return list(by_sha.values())
