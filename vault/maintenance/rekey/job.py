"""What the process that copies a vault is told, and what it answers."""

from typing import Any

from vault.crypto.header import PublicKeys
from vault.maintenance.sync.invitation import Invitation
from vault.model.base import Model


class RekeyJob(Model):
    old_keyring: bytes
    old_public: PublicKeys
    new_keyring: bytes
    new_public: PublicKeys
    agent: str
    invitation: Invitation | None = None
    """If the new keys are another replica's."""

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []


class RekeyResult(Model):
    generation: int
    secrets: int
    """How many were sealed again."""
    unopened: list[str]
    """The ids of those that the old keys did not open. They are left as they were."""
    unverified: int
    """How many stored orders lacked the old signature. They are not given the new one."""
