"""One collection. Each of its parts is a generator that yields between steps, outside any transaction."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault.access.call import Call
from vault.access.services import Services
from vault.model.caller import KEEPER, Caller
from vault.operations.gc import GcReport

Steps = Iterator[None]


@dataclass(frozen=True)
class Run:
    services: Services
    caller: Caller
    report: GcReport

    def as_caller(self) -> Call:
        """Its gate says what this run may look at."""
        return Call(self.services, self.caller)

    def as_keeper(self) -> Call:
        """Makes the changes, which are the policy's doing whoever asked for the run."""
        return Call(self.services, KEEPER)
