"""One value of the policy, before and after an edit."""

from typing import Any

from vault.model.base import Model


class PolicyChange(Model):
    key: str
    old: Any
    new: Any
    """None where there is no such value."""
