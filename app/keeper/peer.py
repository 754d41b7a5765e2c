"""The process at the other end of a connection, as the system tells it.

Only its pid and start time are read when it connects. The rest is read if it comes to need an approval.
"""

import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

from app.keeper.process_names import Description, Role, describe
from vault.model.programs import ClientProcess, Observation, Process, Program

T = TypeVar("T")

_MOST_ANCESTORS = 64


@dataclass(frozen=True)
class _Handle:
    process: psutil.Process
    """psutil compares processes by pid and start time."""

    def has_ended(self) -> bool:
        try:
            return not self.process.is_running() or self.process.status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True


class Peer:
    def __init__(self, connection: socket.socket, masked: Callable[[str], str]) -> None:
        self._masked = masked
        self._handle: _Handle | None = None
        # The pid is 0 for a process in a namespace that the keeper can't see into.
        with suppress(OSError, psutil.Error):
            if (pid := _peer_pid(connection)) > 0:
                self._handle = _Handle(psutil.Process(pid))

    def observe(self) -> Observation | None:
        """None if the process can't be seen, or has ended."""
        if self._handle is None:
            return None
        lineage = _lineage(self._handle.process)
        described = [_describe(process) for process in lineage]
        folder = _or_else(lineage[0].cwd, "")
        # Last, so that nothing read above can be of a later process with this pid.
        if self._handle.has_ended():
            return None
        own, *parents = named = [
            Process(pid=process.pid, name=self._masked(description.name))
            for process, description in zip(lineage, described, strict=True)
        ]
        client, handle = None, None
        for process, shown, (_, role) in zip(lineage, named, described, strict=True):
            if role is Role.SYSTEM or process.pid <= 1:
                break
            if role is not Role.WRAPPER:
                client = ClientProcess(pid=shown.pid, name=shown.name, shared=role is Role.HOST)
                handle = _Handle(process)
                break
        program = Program(
            pid=own.pid, name=own.name, parents=parents, folder=self._masked(folder) or None, client=client
        )
        return Observation(program, tuple(map(_Handle, lineage)), handle)


def _peer_pid(connection: socket.socket) -> int:
    if sys.platform == "darwin":
        level_local, peer_pid = 0, 2
        return connection.getsockopt(level_local, peer_pid)
    return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])


def _lineage(process: psutil.Process) -> list[psutil.Process]:
    """The process and its ancestors. psutil gives no parent that is younger than its child."""
    lineage = [process]
    while len(lineage) <= _MOST_ANCESTORS and (parent := _or_else(lineage[-1].parent, None)) and parent.pid:
        lineage.append(parent)
    return lineage


def _describe(process: psutil.Process) -> Description:
    words: list[str] = _or_else(process.cmdline, [])
    return describe(_or_else(process.name, ""), _or_else(process.exe, ""), words, _or_else(process.cwd, ""))


def _or_else(read: Callable[[], T], unknown: T) -> T:
    """The system tells little of another user's process, and nothing of one that has just ended."""
    try:
        return read()
    except (psutil.Error, OSError):
        return unknown
