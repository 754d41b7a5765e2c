"""One pass of garbage collection. Each stage is a generator that yields between transactions."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault.access.call import Call
from vault.access.services import Services
from vault.model.caller import KEEPER, Caller
from vault.operations.gc import GcReport

Steps = Iterator[None]


@dataclass(frozen=True)
class GcPass:
    services: Services
    caller: Caller
    report: GcReport

    def as_caller(self) -> Call:
        """A call as whoever asked for the pass. Its gate says what the pass may look at."""
        return Call(self.services, self.caller)

    def as_keeper(self) -> Call:
        """A call that makes the changes, which are the policy's doing whoever asked for the pass."""
        return Call(self.services, KEEPER)
