"""Work between calls: short steps that give way to callers. A failure shows in `status` and is retried."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from vault.errors import Unavailable, VaultError

_LONGEST_WAIT_FOR_CALLERS = 0.05
_RETRY_SECONDS = 3.0
# Lets a request that has just arrived be read, so that the next step knows to give way to it.
_PAUSE_SECONDS = 0.0005

log = logging.getLogger("lockleaf")


def describe_failure(error: Exception) -> str:
    """An unexpected error's own message may quote content, so only its kind and place are logged."""
    if isinstance(error, VaultError):
        return error.message
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.error("%s at %s", type(error).__name__, " > ".join(frames))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}; check the vault folder's space and rights"
    return f"a fault in Lockleaf ({type(error).__name__}); please report it with the vault's run/keeper.log"


class Interrupted(Unavailable):
    """Work was cut short because the vault is being locked."""


class Background:
    def __init__(self) -> None:
        self.problems: dict[str, str] = {}
        self.stopping = threading.Event()
        self._workers: dict[str, tuple[threading.Thread, threading.Event]] = {}
        self._served: set[int] = set()
        self._quiet = threading.Condition()

    def start(self, name: str, step: Callable[[], bool], idle_seconds: float) -> None:
        """Repeats `step` while it returns true, and otherwise after `idle_seconds` or a `wake`."""
        woken = threading.Event()
        thread = threading.Thread(
            target=self._work, args=(name, step, idle_seconds, woken), name=name, daemon=True
        )
        self._workers[name] = thread, woken
        thread.start()

    def report(self, name: str, problem: str | None) -> None:
        """Shows a problem in `status` under this name, or clears the one that is there."""
        if problem:
            self.problems[name] = problem
        else:
            self.problems.pop(name, None)

    @contextmanager
    def reporting(self, name: str, preface: str = "") -> Iterator[None]:
        """Wraps a write that must not fail its caller: if the disk refuses it, `status` says so instead."""
        try:
            yield
        except Unavailable as error:
            self.report(name, preface + error.message)
        else:
            self.report(name, None)

    def wake(self, name: str) -> None:
        if name in self._workers:
            self._workers[name][1].set()

    def stop(self) -> None:
        self.stopping.set()
        workers = list(self._workers.values())
        for _, woken in workers:
            woken.set()
        for thread, _ in workers:
            thread.join()

    @contextmanager
    def serving(self, *, is_served: bool = True) -> Iterator[None]:
        """Marks this thread's request as under way."""
        was_served = self._mark(is_served)
        try:
            yield
        finally:
            self._mark(was_served)

    def not_serving(self) -> AbstractContextManager[None]:
        """Inside `serving`: the request is waiting, or is itself slow work that nothing should wait for."""
        return self.serving(is_served=False)

    def give_way(self, *, if_locking: str | None = None) -> None:
        """Lets other callers go first. Call it between steps, outside any transaction.

        Work that a lock must cut short passes `if_locking`, and then fails with that message.
        """
        if if_locking and self.stopping.wait(_PAUSE_SECONDS):
            raise Interrupted(if_locking)
        with self.not_serving(), self._quiet:
            self._quiet.wait_for(lambda: not self._served, _LONGEST_WAIT_FOR_CALLERS)

    def _mark(self, is_served: bool) -> bool:
        """Returns what the mark was before."""
        thread = threading.get_ident()
        with self._quiet:
            was_served = thread in self._served
            (self._served.add if is_served else self._served.discard)(thread)
            if not self._served:
                self._quiet.notify_all()
        return was_served

    def _work(self, name: str, step: Callable[[], bool], idle_seconds: float, woken: threading.Event) -> None:
        while not self.stopping.is_set():
            woken.clear()
            self.give_way()
            try:
                has_more = step()
            except Exception as error:
                self.problems[name] = describe_failure(error)
                self.stopping.wait(_RETRY_SECONDS)
                continue
            self.problems.pop(name, None)
            if not has_more and not self.stopping.is_set():
                woken.wait(idle_seconds)
