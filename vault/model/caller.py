"""Who is asking. All of it is a claim, but for what `Caller.observe` gives."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from vault.model.base import Model
from vault.model.graph import DEFAULT_RUN
from vault.model.programs import Observation
from vault.model.zones import Zone

Label = Annotated[str, Field(min_length=1, max_length=200)]
_Path = Annotated[str, Field(max_length=8192)]
_Remote = Annotated[str, Field(max_length=2048)]


class Checkout(Model):
    """A project's folder on this machine."""

    path: _Path
    name: Label
    remote: _Remote | None = None
    mark: Label | None = None
    """Stays the same when the folder is moved, and differs for a new repository in the same place."""
    other_remotes: Annotated[list[_Remote], Field(max_length=20)] = []
    within: _Path | None = None
    """The path of the project around it: a submodule's superproject, or a repository of dotfiles."""
    worktree: _Path | None = None
    """The top of the caller's worktree, if that is not `path`."""
    subfolder: _Path | None = None
    """Where the caller is, from the top of its worktree."""


class Identity(Model):
    agent: Label
    checkout: Checkout | None = None
    run: Label | None = None
    folder: Annotated[str, Field(max_length=8192, pattern=r"^/[^\x00]*$")] | None = None
    """Where its relative paths start. The keeper's own working directory is nobody's."""
    ticket: Label = Field(default_factory=lambda: secrets.token_hex(12), repr=False)
    """An approval given once belongs to whoever holds this."""
    window: Label | None = None
    """Names a reviewer's open window, whose repeated reads are audited once. It does nothing for an agent."""
    zone: Zone = Field(default_factory=Zone)
    stays_connected: bool = False
    """It keeps a connection for as long as it lives, as a server does and a command does not."""


@dataclass(frozen=True)
class Caller:
    """Who is on a connection, as the keeper has placed it."""

    agent: str
    ticket: str = field(default="", repr=False)
    project_ids: tuple[str, ...] = ()
    run: str = DEFAULT_RUN
    is_reviewer: bool = False
    is_connected: Callable[[], bool] = lambda: True
    folder: str | None = None
    window: str | None = None
    checkout: Checkout | None = None
    placed_at: object = None
    """How the projects stood when `project_ids` was worked out."""
    zone: Zone = field(default_factory=Zone)
    stays_connected: bool = False
    observe: Callable[[], Observation | None] = lambda: None
    """Looks at its process now. It takes milliseconds, so only approvals call it."""

    @property
    def project_id(self) -> str | None:
        """The project that the caller writes to."""
        return self.project_ids[0] if self.project_ids else None

    @cached_property
    def connection_id(self) -> str:
        """Tells one agent session from another, without giving its ticket away."""
        return sha256(self.ticket.encode()).hexdigest()[:8]


KEEPER = Caller("keeper", is_reviewer=True)
"""The keeper's own upkeep, which sees every space."""
