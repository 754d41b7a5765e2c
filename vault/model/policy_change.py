"""One value of the policy, before and after an edit."""

from typing import Annotated, Any

from pydantic import Field

from vault.model.base import Model

KeyPath = Annotated[tuple[str, ...], Field(min_length=1)]


class PolicyChange(Model):
    key: str
    old: Any
    new: Any
    """None where there is no such value."""


class PolicyEdit(Model):
    """One key's new value, as the reviewer signs it."""

    path: KeyPath
    was: Any
    value: Any
