"""One collection. Each of its parts is a generator that yields between steps, outside any transaction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vault.call import KEEPER, Call, Caller
from vault.operations.gc import GcReport

if TYPE_CHECKING:
    from vault.engine import Engine

Steps = Iterator[None]


@dataclass(frozen=True)
class Run:
    engine: "Engine"
    caller: Caller
    report: GcReport

    def as_caller(self) -> Call:
        """Its gate says what this run may look at."""
        return Call(self.engine, self.caller)

    def as_keeper(self) -> Call:
        """Makes the changes, which are the policy's doing whoever asked for the run."""
        return Call(self.engine, KEEPER)
