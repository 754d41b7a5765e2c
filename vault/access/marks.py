"""Holds memories against the caller's worktree: what they name that is gone, and their unmerged branch."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from vault.formats.checkout import checkout_claim
from vault.formats.live_git import live_git, working_branch
from vault.formats.worktree.branches import is_unmerged
from vault.formats.worktree.files import lost_files
from vault.formats.worktree.git import Git, GitFailed
from vault.formats.worktree.symbols import lost_symbols
from vault.model.display import printable
from vault.model.graph import Branch, Node
from vault.text.cues.references import References, references

if TYPE_CHECKING:
    from vault.access.call import Call

PATIENCE_SECONDS = 2.0
_PASSES = 3
_MOST_REASONS = 3
_CHECKS_AT_ONCE = threading.BoundedSemaphore(4)
_TOO_SLOW = "git is still reading its history"

_Reply = TypeVar("_Reply")


class Mark(NamedTuple):
    stale: str | None = None
    branch: str | None = None


class _Ties(NamedTuple):
    named: References
    branch: Branch | None
    upheld: list[str]


class _Found(NamedTuple):
    lost: list[str]
    branch: str | None

    @property
    def mark(self) -> Mark:
        return Mark("; ".join(self.lost[:_MOST_REASONS]) or None, self.branch)


def evidence_id(call: "Call", reason: str) -> str:
    """Stands for a reason in `Node.upheld`, which is no place for the names that it quotes."""
    return call.graph.ids.id_for("evidence", reason)


class Marks:
    """One call's marks. git never runs inside a transaction: see `settled`."""

    def __init__(self, call: "Call") -> None:
        self._call = call
        self._known: dict[str, _Found] = {}
        self._unchecked: dict[str, _Ties] = {}
        self._problem: str | None = None
        self.is_on = False

    def settled(self, answer: Callable[[], _Reply], seconds: float | None = None) -> _Reply:
        """Runs a read, then checks the memories that it asked about. A new mark has it run again."""
        checkout = self._call.caller.checkout
        self.is_on = checkout is not None and checkout.mark is not None
        reply, deadline = answer(), monotonic() + (seconds or PATIENCE_SECONDS)
        for _ in range(_PASSES - 1):
            if not self._unchecked or self._problem or not self._check(deadline):
                break
            self._call.drop_reads()
            self._call.refresh()
            reply = answer()
        return reply

    def of(self, node: Node) -> Mark:
        """Another store's memory has none: its files and branches are another repository's."""
        call = self._call
        if self.is_on and node.id not in self._known:
            self._known[node.id] = _Found([], None)
            if call.graph.spaces[node.space].project in call.caller.project_ids:
                shown = call.gate.redacted(node)
                named = references("\n".join([shown.text, shown.title or "", *shown.about]))
                ties = _Ties(named, node.branch, node.upheld)
                if ties.branch or any(ties.named):
                    self._unchecked[node.id] = ties
        return self._known[node.id].mark if node.id in self._known else Mark()

    def losses(self, nodes: list[Node]) -> dict[int, list[str]]:
        """Every reason why each of these is stale, by its key. Call it outside any transaction."""
        # No agent waits for this, so git may take longer.
        self.settled(lambda: list(map(self.of, nodes)), 5 * PATIENCE_SECONDS)
        return {n.key: found.lost for n in nodes if (found := self._known.get(n.id)) and found.lost}

    def demotes(self, node: Node) -> bool:
        is_kept_up = node.is_rule or self._call.governance.countdown.is_pinned(node)
        return bool(self.of(node).stale) and not is_kept_up

    @property
    def notes(self) -> list[str]:
        return [f"Not checked against the worktree: {self._problem}."] if self._problem else []

    @cached_property
    def own_branch(self) -> Branch | None:
        """The branch that the caller writes on, unless its name holds what may not be stored in the clear."""
        claimed = self._call.caller.checkout
        with suppress(OSError, ValueError):
            found = claimed and working_branch(Path(claimed.worktree or claimed.path))
            if found and self._top and self._call.classifier.masked(found["name"]) == found["name"]:
                return Branch(**found)
        return None

    @cached_property
    def _top(self) -> Path | None:
        """The caller's worktree, if it really is one of the repository that placed the caller."""
        claimed = self._call.caller.checkout
        if claimed is None or claimed.mark is None:
            return None
        top = Path(claimed.worktree or claimed.path)
        try:
            found = checkout_claim(top) if (top / ".git").exists() else None
        except (OSError, ValueError):
            return None
        return (
            top.resolve()
            if found and (found["path"], found.get("mark")) == (claimed.path, claimed.mark)
            else None
        )

    def _check(self, deadline: float) -> bool:
        """Whether there is anything new to say. A check that is too slow goes on, to fill the caches."""
        unchecked, self._unchecked = self._unchecked, {}
        outcome: Future[dict[str, _Found]] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._marks(unchecked))
            except Exception as error:
                outcome.set_exception(error)
            finally:
                _CHECKS_AT_ONCE.release()

        try:
            if not _CHECKS_AT_ONCE.acquire(timeout=max(deadline - monotonic(), 0)):
                raise TimeoutError
            threading.Thread(target=run, name="worktree", daemon=True).start()
            marks = outcome.result(max(deadline - monotonic(), 0))
        except TimeoutError:
            self._problem = _TOO_SLOW
        except GitFailed as failure:
            self._problem = str(failure)
        except OSError:
            self._problem = "a file in it can't be read"
        else:
            self._known |= marks
            return any(map(any, marks.values()))
        return True

    def _marks(self, unchecked: dict[str, _Ties]) -> dict[str, _Found]:
        if self._top is None:
            return {}
        git, live = Git(self._top), live_git(self._top)
        if not (head := live["head"] if live else git.commit("HEAD")):
            return {}
        paths = {path for ties in unchecked.values() for path in ties.named.paths}
        symbols = {symbol for ties in unchecked.values() for symbol in ties.named.symbols}
        lost = lost_symbols(git, head, symbols) | (lost_files(git, head, paths) if paths else {})

        def unmerged(branch: Branch | None) -> str | None:
            if branch is None or live is None or branch.name == live["branch"]:
                return None
            tip = live["refs"].get(branch.name) or live["refs"].get(f"origin/{branch.name}")
            return branch.name if is_unmerged(git, head, branch.name, branch.commit, tip) else None

        def stale(ties: _Ties) -> list[str]:
            reasons = dict.fromkeys(
                printable(lost[name].encode(errors="replace").decode(), one_line=True)
                for name in (*ties.named.paths, *ties.named.symbols)
                if name in lost
            )
            return [reason for reason in reasons if evidence_id(self._call, reason) not in ties.upheld]

        return {node_id: _Found(stale(ties), unmerged(ties.branch)) for node_id, ties in unchecked.items()}
