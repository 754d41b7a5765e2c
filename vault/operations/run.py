"""Lending secrets to a command."""

from typing import Annotated, Any

from pydantic import Field

from vault import limits
from vault.model.base import Model, Request
from vault.model.fields import Id, Name
from vault.operations.base import Operation


class LendRequest(Request):
    ids: Annotated[list[Id], Field(min_length=1, max_length=50)]
    command: Annotated[
        list[Annotated[str, Field(max_length=limits.TEXT_BYTES)]], Field(min_length=1, max_length=1000)
    ]
    reason: Annotated[Name, Field(description="Why. The person reads this.")] = "to run a command"
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 45


class Lent(Model):
    values: dict[str, str]
    """Each memory's one credential, by its id."""

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


LEND = Operation("lend", LendRequest, Lent, stepwise=True)
