"""Lets a program decide requests. Only its exit status 0, in time, on a verified request, is a yes."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Literal, Self

from pydantic_core import to_json

from app.cli import streams
from app.client.reviewer import Reviewer
from vault.errors import Locked, NotFound, VaultError
from vault.model.approvals import Approval, VerifiedSecret
from vault.model.base import Model
from vault.operations.approvals import DENY, LIST_APPROVALS, DenyRequest
from vault.operations.base import Nothing

_AT_ONCE = 8
_STDERR = 2


class ApproverDecision(Model):
    id: str
    decision: Literal["approved", "denied"]
    kind: str
    agent: str
    memory: str | None
    cause: str


class Approver:
    """Runs the program once for each request. On exit it ends those that run; their requests wait on."""

    def __init__(
        self,
        reviewer: Reviewer,
        arguments: list[bytes],
        seconds: float,
        report: Callable[[ApproverDecision], None],
    ) -> None:
        self._reviewer = reviewer
        self._arguments = arguments
        self._seconds = seconds
        self._report = report
        self._pool = ThreadPoolExecutor(_AT_ONCE, "approver")
        self._taken: set[str] = set()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._starting = threading.Lock()
        self._stopped = False

    def decide_waiting(self) -> None:
        waiting = self._reviewer.call(LIST_APPROVALS, Nothing()).approvals
        for request in waiting:
            if request.id not in self._taken:
                self._pool.submit(self._settle, request)
        self._taken = {request.id for request in waiting}

    def _settle(self, request: Approval) -> None:
        try:
            objection = self._approve_unless_objected(request)
            if objection and self._stopped:
                return
            if objection:
                self._reviewer.call(DENY, DenyRequest(id=request.id, note=objection))
            self._report(
                ApproverDecision(
                    **request.model_dump(include={"id", "kind", "agent", "memory"}),
                    decision="denied" if objection else "approved",
                    cause=objection or "the gate exited with status 0",
                )
            )
        except VaultError as error:
            streams.tell(f"Request {request.id} was not decided here. {error}")

    def _approve_unless_objected(self, listed: Approval) -> str | None:
        try:
            request, verified = self._reviewer.examine(listed.id)
            if objection := self._consult(_case(request, verified)):
                return objection
            self._reviewer.approve(request.id, verified, None)
        except (Locked, NotFound):
            raise
        except VaultError as error:
            return f"the gate could not approve it ({error.message})"
        except Exception as error:
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            return f"the gate could not be run ({cause})"
        return None

    def _consult(self, case: bytes) -> str | None:
        with self._starting:
            if self._stopped:
                return "the gate was stopped"
            # A session of its own, so that a time-out also ends whatever it started.
            program = subprocess.Popen(
                self._arguments, stdin=subprocess.PIPE, stdout=_STDERR, start_new_session=True
            )
            self._running.add(program)
        with program:
            try:
                program.communicate(case, self._seconds)
            except subprocess.TimeoutExpired:
                _end(program)
                return f"the gate did not answer within {self._seconds:g} s"
            finally:
                with self._starting:
                    self._running.discard(program)
        return f"the gate exited with status {program.returncode}" if program.returncode else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._stopped = True
            for program in self._running:
                _end(program)
        self._pool.shutdown(cancel_futures=True)


def _case(request: Approval, verified: VerifiedSecret | None) -> bytes:
    proved = {"memory": verified.id, "title": verified.stub} if verified else {}
    return to_json({**request.model_dump(mode="json"), **proved, "secret": verified}) + b"\n"


def _end(program: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(program.pid, signal.SIGKILL)
