"""Who is asking. All of it is a claim."""

import secrets
from typing import Annotated

from pydantic import Field

from vault.model.base import Model

Label = Annotated[str, Field(min_length=1, max_length=200)]


class Checkout(Model):
    """A project's folder on this machine."""

    path: Annotated[str, Field(max_length=8192)]
    name: Label
    remote: Annotated[str, Field(max_length=2048)] | None = None
    mark: Label | None = None
    """Stays the same when the folder is moved, and differs for a new repository in the same place."""


class Identity(Model):
    agent: Label
    checkout: Checkout | None = None
    run: Label | None = None
    ticket: Label = Field(default_factory=lambda: secrets.token_hex(12), repr=False)
    """An approval given once belongs to whoever holds this."""
