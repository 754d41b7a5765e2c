"""What the keeper itself has seen of the process on a connection. Nothing here comes from a message."""

from dataclasses import dataclass
from typing import Protocol

from vault.model.base import Model, omitted_if_empty


class Process(Model):
    pid: int
    name: str
    """A word or two, never a command line. A program can choose its own."""

    def __str__(self) -> str:
        return f"{self.name} (pid {self.pid})"


class ClientProcess(Process):
    """What "while this client runs" is bound to."""

    shared: bool = omitted_if_empty(False)
    """It is a terminal, a multiplexer or an editor, in which unrelated programs run."""


class Program(Process):
    parents: list[Process]
    """Nearest first."""
    folder: str | None
    """None if the system would not say."""
    client: ClientProcess | None
    """None if no grant can be bound to one."""


class ProcessHandle(Protocol):
    """One run of a process. It never equals a later one that has the same pid."""

    def has_ended(self) -> bool: ...


@dataclass(frozen=True)
class Observation:
    program: Program
    lineage: tuple[ProcessHandle, ...]
    """The process and its ancestors."""
    client: ProcessHandle | None
